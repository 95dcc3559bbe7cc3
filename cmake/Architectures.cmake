# Chooses CUDA architectures among those that nvcc knows, which are numbers such as 90.

function(tamis_known_architectures result nvcc)
  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" known "${listing}")
  list(REMOVE_DUPLICATES known)
  list(SORT known COMPARE NATURAL)
  set(${result} ${known} PARENT_SCOPE)
endfunction()

# Code for each from sm_75, and PTX of the newest.
function(tamis_every_architecture result known)
  list(POP_BACK known newest)
  set(chosen "")
  foreach(architecture ${known})
    if(architecture GREATER_EQUAL 75)
      list(APPEND chosen ${architecture}-real)
    endif()
  endforeach()
  set(${result} ${chosen} ${newest} PARENT_SCOPE)
endfunction()

# Code for one GPU, or else PTX that its driver can compile. Empty if the GPU is older than all that are known.
function(tamis_architecture_for result known gpu)
  set(chosen "")
  foreach(architecture ${known})
    if(architecture EQUAL gpu)
      set(chosen ${architecture}-real)
    elseif(architecture LESS gpu)
      set(chosen ${architecture}-virtual)
    endif()
  endforeach()
  set(${result} "${chosen}" PARENT_SCOPE)
endfunction()
