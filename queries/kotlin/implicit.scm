; References, and the methods that operators, loops and templates call. `rules.toml` has those of each sign.

[(callable_reference) (navigation_expression "::")] @access.call
(assignment left: [(identifier) (navigation_expression)] @access.update operator: ["+=" "-=" "*=" "/=" "%="])
(unary_expression argument: [(identifier) (navigation_expression)] @access.update operator: ["++" "--"])

([(binary_expression left: (_) @object operator: _ @implicit right: (_) @argument)
  (assignment left: (_) @object operator: ["+=" "-=" "*=" "/=" "%="] @implicit right: (_) @argument)
  (range_expression . (_) @object [".." "..<"] @implicit (_) @argument .)]
 (#not-eq? @argument "null")
 (#set! calls "{}"))
([(unary_expression operator: _ @implicit argument: (_) @object)
  (unary_expression argument: (_) @object operator: _ @implicit)]
 (#set! calls "{}x"))
((in_expression left: (_) @argument ["in" "!in"] @implicit right: (_) @object) (#set! calls "contains"))

((index_expression . (_) @object "[" @implicit (_) @argument) (#set! calls "get"))
((assignment left: (index_expression . (_) @object "[" @implicit) operator: "=" right: (_) @argument)
 (#set! calls "set"))
((assignment
   left: (index_expression . (_) @object "[" (_) @argument "]" @implicit)
   operator: ["+=" "-=" "*=" "/=" "%="]
   right: (_) @argument)
 (#set! calls "set"))

((for_statement "in" . (_) @object @implicit) (#set! calls "iterator") (#set! then "hasNext, next"))
((interpolation (_) @object @implicit) (#set! calls "toString"))
((binary_expression left: (string_literal) operator: "+" right: (_) @object @implicit) (#set! calls "toString"))
((call_expression . (navigation_expression . (_) @object (identifier) @implicit .) (annotated_lambda))
 (#eq? @implicit "use")
 (#set! calls "close"))

((property_declaration (multi_variable_declaration . (_) @implicit) "=" . (_) @object) (#set! calls "component1"))
((property_declaration (multi_variable_declaration . (_) . (_) @implicit) "=" . (_) @object)
 (#set! calls "component2"))
((property_declaration (multi_variable_declaration . (_) . (_) . (_) @implicit) "=" . (_) @object)
 (#set! calls "component3"))
((property_declaration (multi_variable_declaration . (_) . (_) . (_) . (_) @implicit) "=" . (_) @object)
 (#set! calls "component4"))
((property_declaration (multi_variable_declaration . (_) . (_) . (_) . (_) . (_) @implicit) "=" . (_) @object)
 (#set! calls "component5"))
