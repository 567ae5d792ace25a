; What may name code without being read as a name.

[(string) (encapsed_string) (heredoc) (nowdoc)] @text.string
(ERROR) @text.tokens

(member_call_expression object: (_) @object name: [(variable_name) (encapsed_string) (binary_expression)] @value)
  @lookup.member
(object_creation_expression . (variable_name)) @lookup.subclass
