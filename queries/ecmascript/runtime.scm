; What may name code without being read as a name.

[(string) (template_string)] @text.string
(ERROR) @text.tokens

((if_statement condition: (_) @_test consequence: (_) @main)
 (#match? @_test "^\\((require\\.main ===? module|module ===? require\\.main|!module\\.parent|import\\.meta\\.main)\\)$"))

((subscript_expression object: (_) @object index: (_) @value) @lookup.member (#set! needs_holder))

((call_expression function: (_) @_function arguments: (arguments . (_) @value)) @lookup.module
 (#any-of? @_function "require" "import")
 (#not-match? @value "^('[^']*'|\"[^\"]*\")$"))
((call_expression function: (member_expression) @_function arguments: (arguments . (_) @value)) @lookup.module
 (#any-of? @_function "import.meta.glob" "require.context"))
