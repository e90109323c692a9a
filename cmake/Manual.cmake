# Writes the man page to OUTPUT from the help of PROGRAM, so that the two cannot differ.
function(ask variable)
  execute_process(COMMAND "${PROGRAM}" ${ARGN} OUTPUT_VARIABLE text OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\\" "\\e" text "${text}")
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

ask(version --version)
ask(overview --help)
string(REGEX MATCH "^[^\n]*" about "${overview}")
string(REGEX MATCH "Exit codes:(.*)" exit_codes "${overview}")
string(STRIP "${CMAKE_MATCH_1}" exit_codes)
set(page ".TH ULPSCOPE 1 \"\" \"${version}\"\n.nh\n.ad l\n.SH NAME\nulpscope - ${about}\n")
string(APPEND page ".SH SYNOPSIS\n.B ulpscope\n.I COMMAND\n[OPTIONS] [OPERAND...]\n")

string(REGEX MATCHALL "\n  [a-z]+  " commands "${overview}")
list(TRANSFORM commands STRIP)
foreach(command IN LISTS commands)
  ask(help ${command} --help)
  string(REGEX REPLACE "\nExit codes:.*" "\n" help "${help}")
  string(REGEX REPLACE "\n(Positionals|Options|POSITIONALS|OPTIONS):\n[^\n]*" "" help "${help}")
  string(REGEX REPLACE "\n(Usage: )?(ulpscope [^\n]*)" "\n.PP\n.B \\2" help "${help}")
  string(REGEX REPLACE "\n([A-Z][^\n]*):\n" "\n.SS \\1\n" help "${help}")
  string(REGEX REPLACE "\n +(--[^ \n]+)(( [A-Z/:]+)?( \\.\\.\\.)?( REQUIRED)?) *" "\n.TP\n\\\\fB\\1\\\\fR\\2\n" help "${help}")
  string(REGEX REPLACE "\n[ \n]+" "\n" help "${help}")
  string(TOUPPER ${command} heading)
  string(APPEND page ".SH \"ULPSCOPE ${heading}\"\n${help}")
endforeach()

string(APPEND page ".SH \"EXIT STATUS\"\n${exit_codes}\n.SH ENVIRONMENT\n"
  ".TP\n.B ULPSCOPE_CACHE\nThe folder for tables, compiled code and saved progress.\n"
  ".TP\n.B CXX\nThe compiler for subjects on the host.\n"
  ".SH \"SEE ALSO\"\nThe full manual is installed in share/doc/ulpscope.\n")
string(REPLACE "-" "\\-" page "${page}")
file(WRITE "${OUTPUT}" "${page}")
