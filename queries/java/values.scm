; What values are made of, and how they move.

(cast_expression value: (_) @value) @flow.same
(binary_expression left: (_) @argument "+" right: (_) @argument) @flow.join
[(element_value_array_initializer) (array_initializer)] @arguments @flow.items
(array_creation_expression value: (_) @arguments) @flow.items
