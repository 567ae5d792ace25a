; What may name code without being read as a name.

[(line_string_literal) (multi_line_string_literal) (raw_string_literal)] @text.string
(ERROR) @text.tokens
