# Turns the page's files into C++ strings. The scripts are modules, for their
# linter and type checker; here they become one, in the order given.
function(gpuinstr_embed_page folder output)
  set(script "")
  foreach(name IN LISTS ARGN ITEMS page.css body.html)
    set(path "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/${name}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
    file(READ "${path}" text)
    if(name STREQUAL page.css)
      set(style "${text}")
    elseif(name STREQUAL body.html)
      set(body "${text}")
    else()
      string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
      string(REPLACE "\nexport " "\n" text "${text}")
      string(APPEND script "${text}")
    endif()
  endforeach()
  file(WRITE "${output}.new"
    "constexpr llvm::StringLiteral Style = R\"page(${style})page\";\n"
    "constexpr llvm::StringLiteral Body = R\"page(${body})page\";\n"
    "constexpr llvm::StringLiteral Script = R\"page(${script})page\";\n")
  configure_file("${output}.new" "${output}" COPYONLY)
endfunction()
