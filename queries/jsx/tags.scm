; A tag calls its component. One that starts in lower case is an element of the page.

([(jsx_opening_element name: (identifier) @callee)
  (jsx_self_closing_element name: (identifier) @callee)] @expr.call
 (#not-match? @callee "^[a-z]"))
([(jsx_opening_element name: (identifier) @ignore) (jsx_self_closing_element name: (identifier) @ignore)]
 (#match? @ignore "^[a-z]"))
[(jsx_opening_element name: (member_expression) @callee)
 (jsx_self_closing_element name: (member_expression) @callee)] @expr.call

((member_expression object: (identifier) @expr.this) (#eq? @expr.this "this"))
[(jsx_closing_element) (jsx_namespace_name)] @ignore

; An attribute is an argument by name, which tells a function in it the types of its parameters.
[(jsx_opening_element attribute: (_) @argument) (jsx_self_closing_element attribute: (_) @argument)] @expr.call
(jsx_attribute . (property_identifier) @name @value .) @expr.keyword
(jsx_attribute (property_identifier) @name [(jsx_expression . (_) @value) (string) @value]) @expr.keyword

; An element with children is a list of tags, of which its own is the first.
((jsx_element open_tag: (jsx_opening_element name: (_) @_tag) @argument) @flow.items (#not-match? @_tag "^[a-z]\\w*$"))
((jsx_element open_tag: (jsx_opening_element name: (_) @_tag) [(jsx_element) (jsx_self_closing_element)] @argument)
  @flow.items
 (#not-match? @_tag "^[a-z]\\w*$"))
