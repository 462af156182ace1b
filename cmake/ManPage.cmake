# Writes a man page from a program's --help, so that the two cannot differ.
# cmake -DPROGRAM=path -DOUTPUT=file -DVERSION=x [-DSUBCOMMANDS=a,b] -P this

function(help_as_roff result)
  execute_process(COMMAND "${PROGRAM}" ${ARGN} --help OUTPUT_VARIABLE text
    RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${PROGRAM} ${ARGN} --help failed")
  endif()
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REPLACE "'" "\\(aq" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

get_filename_component(name "${PROGRAM}" NAME)
string(TOUPPER "${name}" title)
help_as_roff(help)
string(REGEX MATCH "^[^\n]*" summary "${help}")
string(CONCAT page ".TH ${title} 1 \"\" \"gpuinstr ${VERSION}\"\n"
  ".SH NAME\n${name} \\- ${summary}\n.SH DESCRIPTION\n.nf\n${help}.fi\n")
string(REPLACE "," ";" subcommands "${SUBCOMMANDS}")
foreach(subcommand IN LISTS subcommands)
  help_as_roff(help ${subcommand})
  string(APPEND page ".SS ${name} ${subcommand}\n.nf\n${help}.fi\n")
endforeach()
string(APPEND page ".SH SEE ALSO\n.BR gpuinstr (1),\n.BR gpuinstr\\-cc (1),\n"
  ".BR gpuinstr\\-rewrite (1).\n.PP\nThe manual, with the variables that a "
  "profiled program reads, is in share/doc/gpuinstr.\n")
file(WRITE "${OUTPUT}" "${page}")
