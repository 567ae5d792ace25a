; What values are made of, and how they move.

(array_literal) @arguments @flow.items
(additive_expression lhs: (_) @argument "+" rhs: (_) @argument) @flow.join
(line_string_literal (interpolated_expression value: (_) @argument) @extent) @flow.template
(line_string_literal ["\\(" ")"] @extent) @flow.template
(multi_line_string_literal (interpolated_expression value: (_) @argument) @extent) @flow.template
(multi_line_string_literal ["\\(" ")"] @extent) @flow.template
