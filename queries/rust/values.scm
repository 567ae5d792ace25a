; What values are made of, and how they move.

(array_expression) @arguments @flow.items
(struct_expression body: (_) @arguments) @flow.items
(field_initializer field: (_) @name value: (_) @value) @flow.entry
(shorthand_field_initializer (identifier) @name @value) @flow.entry
(type_cast_expression value: (_) @value) @flow.same
((macro_invocation macro: (identifier) @_name (token_tree . (string_literal) @value) @argument) @flow.format
 (#eq? @_name "format"))

(function_item return_type: (_) body: (block) @value @flow.result)
