; What may name code without being read as a name.

[(interpreted_string_literal) (raw_string_literal)] @text.string
("comment" @text.string (#match? @text.string "^//go:embed "))
(ERROR) @text.tokens

((call_expression function: (selector_expression field: (_) @_method) arguments: (_ . (_) @value)) @lookup.member
 (#eq? @_method "MethodByName"))
