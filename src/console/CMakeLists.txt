# The web console: libexec/console, which server/api/routes/console.cc serves.
find_program(ESBUILD esbuild REQUIRED)
# Debian 12's libjs-xterm holds only a stub of the script, so it is bundled from node-xterm.
find_file(XTERM_SCRIPT NAMES public/Terminal.js xterm.js PATHS /usr/share/nodejs/xterm/lib REQUIRED)
find_file(XTERM_STYLE xterm.css PATHS /usr/share/javascript/xterm /usr/share/nodejs/xterm/css
          REQUIRED)

set(out ${BLASTCELL_LIBEXEC}/console)
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS *.ts *.tsx)
set(copied index.html style.css ${XTERM_STYLE})
add_custom_command(
  OUTPUT ${out}/main.js
  COMMAND ${CMAKE_COMMAND} -E make_directory ${out}
  COMMAND ${CMAKE_COMMAND} -E copy ${copied} ${out}
  COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=/usr/share/nodejs ${ESBUILD} main.tsx --bundle --minify
          --target=es2020 --log-level=warning --outfile=${out}/main.js
  COMMAND ${ESBUILD} ${XTERM_SCRIPT} --bundle --global-name=xterm --log-level=error
          --outfile=${out}/xterm.js
  DEPENDS ${scripts} ${copied} tsconfig.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_target(console ALL DEPENDS ${out}/main.js)
