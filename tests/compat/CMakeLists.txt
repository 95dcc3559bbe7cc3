# A folder of frozen programs for each release. See README.md.
add_subdirectory(0.1)
