; What values are made of, and how they move.

(initializer_list) @arguments @flow.items
(compound_literal_expression value: (_) @arguments) @flow.items
(initializer_pair . (field_designator (_) @name) . value: (_) @value) @flow.entry
(initializer_pair . (subscript_designator) . value: (_) @value) @flow.entry
(cast_expression value: (_) @value) @flow.same
(concatenated_string) @arguments @flow.join

(assignment_expression left: (_) @pattern operator: "=" right: (_) @value) @flow.store
(return_statement (_) @value) @flow.result
