// What JSX compiles to. React keeps a string from becoming markup, and this from hiding or
// reordering the text around it.

import { ElementType, Fragment, ReactElement, ReactNode, createElement } from "react";
import { printable } from "./text";

function shown(child: ReactNode): ReactNode {
  if (Array.isArray(child)) return child.map(shown);
  return typeof child === "string" ? printable(child) : child;
}

export function h(type: ElementType, props: object | null, ...children: ReactNode[]): ReactElement {
  return createElement(type, props, ...children.map(shown));
}

h.Fragment = Fragment;
