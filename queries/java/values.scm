; What values are made of, and how they move.

(cast_expression value: (_) @value) @flow.same
(binary_expression left: (_) @argument "+" right: (_) @argument) @flow.join
