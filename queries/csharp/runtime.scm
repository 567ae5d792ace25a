; What may name code without being read as a name.

[(string_literal) (verbatim_string_literal) (raw_string_literal) (interpolated_string_expression)] @text.string
((invocation_expression function: (identifier) @_function arguments: (_) @text.tokens) (#eq? @_function "nameof"))
(ERROR) @text.tokens
; The grammar skips the later branches of an `#if`, and this node holds their text.
((preproc_else) @text.tokens (#set! gap))

((invocation_expression
   function: (member_access_expression name: (_) @_method)
   arguments: (_ . (_)? @value)) @lookup.member
 (#any-of? @_method "GetMethod" "GetMethods" "GetProperty" "GetProperties"))
((member_access_expression name: (_) @_method) @lookup.subclass (#any-of? @_method "GetTypes" "GetExportedTypes"))
