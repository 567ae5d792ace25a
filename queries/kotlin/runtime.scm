; What may name code without being read as a name.

[(string_literal) (multiline_string_literal)] @text.string
(ERROR) @text.tokens

((navigation_expression . (identifier) @_loader) @lookup.subclass (#eq? @_loader "ServiceLoader"))
