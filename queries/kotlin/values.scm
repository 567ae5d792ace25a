; What values are made of, and how they move.

(binary_expression left: (_) @argument "+" right: (_) @argument) @flow.join
[(string_literal (interpolation (_) @argument) @extent)
 (multiline_string_literal (interpolation (_) @argument) @extent)] @flow.template
