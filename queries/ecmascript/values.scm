; What values are made of, and how they move.

(binary_expression left: (_) @argument operator: "+" right: (_) @argument) @flow.join
(template_string (template_substitution (_) @argument) @extent) @flow.template

; A pair with a plain key is a member of its object.
(object (pair key: [(string) (number) (computed_property_name)]) @argument) @flow.items
(pair key: [(string) @argument (number) @argument (computed_property_name (_) @argument)] value: (_) @value)
  @flow.entry
(arguments (spread_element (_) @value) @flow.spread)

((yield_expression "yield" . (_) @value) @flow.yield (#not-match? @flow.yield "^yield\\s*\\*"))
((yield_expression "*" (_) @value) @flow.yield (#set! via "__next__"))
