; What values are made of, and how they move.

[(array) (hash) (string_array) (symbol_array)] @arguments @flow.items
(hash (pair key: (_) @argument "=>" value: (_) @value) @flow.entry)
(binary left: (_) @argument "+" right: (_) @argument) @flow.join
(string (interpolation (_) @argument) @extent) @flow.template

(assignment left: (call) @pattern right: (_) @value) @flow.store
(operator_assignment left: (_) @pattern "||=" right: (_) @value) @flow.store
(call block: (_) @value) @flow.block
