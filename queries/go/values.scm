; What values are made of, and how they move.

(composite_literal body: (_) @arguments) @flow.items
(literal_element (literal_value) @arguments) @flow.items
(keyed_element key: (_ (identifier) @name) value: (_) @value) @flow.entry
(keyed_element key: (_) @argument value: (_) @value) @flow.entry
(index_expression index: (_) @argument) @flow.key
(variadic_argument (_) @value) @flow.spread
(type_assertion_expression operand: (_) @value) @flow.same
(binary_expression left: (_) @argument "+" right: (_) @argument) @flow.join

(assignment_statement left: (_) @pattern operator: "=" right: (_) @value) @flow.store
(return_statement (expression_list . (_) @value)) @flow.result
