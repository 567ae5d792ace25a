; What may name code without being read as a name.

(string_literal) @text.string
(ERROR) @text.tokens
