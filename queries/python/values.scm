; What values are made of, and how they move.

[(list) (set) (dictionary)] @arguments @flow.items
[(list_comprehension body: (_) @value) (set_comprehension body: (_) @value)
 (generator_expression body: (_) @value)] @flow.repeat
(dictionary_comprehension body: (_) @argument) @flow.items
(pair key: (_) @argument value: (_) @value) @flow.entry
(subscript value: (_) @value subscript: (slice)) @flow.slice
((subscript subscript: (slice . (integer) @argument) @_slice) @flow.slice (#match? @_slice "^\\d+:\\d*$"))

(binary_operator left: (_) @argument "+" right: (_) @argument) @flow.join
(concatenated_string) @arguments @flow.join
(string (interpolation expression: (_) @argument) @extent) @flow.template
(binary_operator left: (string) @value "%" right: (_) @argument) @flow.format

((augmented_assignment left: (_) @pattern ["+=" "|="] right: (_) @value) @flow.store (#set! adds))
((yield "yield" . (_) @value) @flow.yield (#not-match? @flow.yield "^yield\\s+from\\b"))
((yield "from" (_) @value) @flow.yield (#set! via "__iter__ __next__"))
