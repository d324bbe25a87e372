// What the signed-in key may do. The server decides; this only keeps useless buttons off the page.

import { createContext, useContext } from "react";
import type { CallerInfo } from "./types";

export const Caller = createContext<CallerInfo>({ name: "", role: "read", may_fetch: false });

interface Rights extends CallerInfo {
  isAdmin: boolean;
  maySubmit: boolean;
  owns: (thing: { owner: string }) => boolean;
}

export function useCaller(): Rights {
  const caller = useContext(Caller);
  const { name, role } = caller;
  const [isAdmin, maySubmit] = [role === "admin", role !== "read"];
  return {
    ...caller,
    isAdmin,
    maySubmit,
    owns: ({ owner }) => isAdmin || (maySubmit && owner === name),
  };
}
