; What may name code without being read as a name.

(string_literal) @text.string
[(preproc_def value: (_) @text.tokens) (preproc_function_def value: (_) @text.tokens)]
(ERROR) @text.tokens
