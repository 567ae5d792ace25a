; What may name code without being read as a name.

[(string) (heredoc_body) (simple_symbol) (delimited_symbol) (bare_string) (bare_symbol)] @text.string
(ERROR) @text.tokens

((if condition: (_) @_test consequence: (_) @main) (#match? @_test "__FILE__"))

((call receiver: (_)? @object method: (_) @_method arguments: (_ . (_) @value)) @lookup.member
 (#any-of? @_method "send" "public_send" "__send__" "method" "const_get")
 (#set! on_this))
((call receiver: (_)? @object method: (_) @_method) @lookup.subclass
 (#any-of? @_method "subclasses" "descendants" "constantize"))
