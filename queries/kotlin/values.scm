; What values are made of, and how they move.

(binary_expression left: (_) @argument "+" right: (_) @argument) @flow.join
[(string_literal (interpolation (_) @argument) @extent)
 (multiline_string_literal (interpolation (_) @argument) @extent)] @flow.template
(collection_literal) @arguments @flow.items
((call_expression . (identifier) @_maker (value_arguments) @arguments) @flow.items (#eq? @_maker "arrayOf"))
