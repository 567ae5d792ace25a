; What values are made of, and how they move.

[(implicit_array_creation_expression (initializer_expression) @arguments)
 (array_creation_expression (initializer_expression) @arguments)] @flow.items
(cast_expression value: (_) @value) @flow.same
(binary_expression left: (_) @argument "+" right: (_) @argument) @flow.join
(interpolated_string_expression (interpolation (interpolation_brace) . (_) @argument . (_)) @extent) @flow.template
(collection_expression (collection_element (expression_element (_) @argument))) @flow.items
(typeof_expression type: (_) @value) @flow.same
