; What values are made of, and how they move.

(array_creation_expression) @arguments @flow.items
(array_element_initializer . (_) @argument "=>" (_) @value) @flow.entry
(subscript_expression . (_) . (_) @argument) @flow.key
(binary_expression left: (_) @argument "." right: (_) @argument) @flow.join
(encapsed_string
  [(variable_name) (dynamic_variable_name) (member_access_expression) (member_call_expression)
   (subscript_expression)] @argument @extent)
  @flow.template
(encapsed_string ["{" "}"] @extent) @flow.template
