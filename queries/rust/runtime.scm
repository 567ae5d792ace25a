; What may name code without being read as a name.

[(string_literal) (raw_string_literal)] @text.string
((macro_rule right: (_) @text.tokens) (#set! gap))
((attribute (_) @_name arguments: (_) @text.tokens)
 (#not-any-of? @_name "allow" "cfg" "deny" "deprecated" "derive" "doc" "expect" "inline" "repr" "warn")
 (#set! gap))
(ERROR) @text.tokens
