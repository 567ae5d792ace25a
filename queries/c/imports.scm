(preproc_include path: (string_literal) @module) @import.file
((preproc_include path: (system_lib_string) @module) @import.file (#set! system))
