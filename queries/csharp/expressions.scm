; Expressions, types and patterns.

(identifier) @expr.name
([(type/identifier) (predefined_type)] @expr.name (#set! type_only))
((explicit_interface_specifier (identifier) @expr.name) (#set! type_only))
"this" @expr.this
"base" @expr.super
(member_access_expression expression: _ @object name: (identifier) @name) @expr.member
((qualified_name qualifier: (_) @object name: (identifier) @name) @expr.path (#set! type_only))
(alias_qualified_name alias: (_) @object name: (identifier) @name) @expr.path
(alias_qualified_name alias: (_) @expr.root)
[(using_directive !name) (extern_alias_directive) (preproc_if) (preproc_pragma)
 (goto_statement . (identifier))] @ignore
(labeled_statement . (identifier) @ignore)

; The grammar reads `a.B<T>` as `a.(B<T>)`, so the `B` stands for `a.B`.
(generic_name (identifier) @object (type_argument_list) @arguments) @expr.generic
[(member_access_expression name: (generic_name (identifier) @object (type_argument_list) @arguments))
 (qualified_name name: (generic_name (identifier) @object (type_argument_list) @arguments))] @expr.generic
(member_access_expression expression: _ @object name: (generic_name (identifier) @expr.member))
(qualified_name qualifier: (_) @object name: (generic_name (identifier) @expr.path))

; `[Route]` names the class `RouteAttribute`.
([(attribute name: (identifier) @expr.name @_name) (attribute name: (qualified_name) @expr.path @_name)]
 (#not-match? @_name "Attribute$")
 (#set! name "{}Attribute")
 (#set! type_only))

; The arguments of an attribute make a site, whose name has an `@` so that it calls nothing.
((attribute
   name: [(identifier) @name (qualified_name name: (identifier) @name)]
   (attribute_argument_list) @arguments @expr.call)
 (#set! name "@{}"))

; Calls

(invocation_expression function: _ @callee arguments: (_) @arguments) @expr.call
(object_creation_expression type: (_) @callee arguments: (_)? @arguments) @expr.new
(implicit_object_creation_expression "new" @callee (argument_list) @arguments) @expr.new
(implicit_object_creation_expression "new" @expr.expected)
(constructor_initializer ["base" "this"] @callee (argument_list) @arguments) @expr.call
(primary_constructor_base_type type: (_) @callee (argument_list) @arguments) @expr.new
(base_list . (_) @callee . (argument_list) @arguments @expr.new)
((invocation_expression function: (identifier) @ignore) @expr.literal
 (#eq? @ignore "nameof")
 (#set! type "String"))

(argument ["ref" "in" "out"] (_) @value) @expr.same
(argument "out" (declaration_expression type: (implicit_type) @expr.expected))
[(argument name: (_) @name [(_) "this"] @value .) (attribute_argument name: (_) @name [(_) "this"] @value .)] @expr.keyword

; The names that an initializer sets, or that a pattern tests, are members.
(object_creation_expression
  type: (_) @object
  initializer: (_ (assignment_expression left: (identifier) @expr.path)))
(implicit_object_creation_expression
  (initializer_expression (assignment_expression left: (identifier) @expr.member))) @object
(with_expression . [(_) "this"] @object (with_initializer . (identifier) @expr.member))
(recursive_pattern type: (_) @object (property_pattern_clause (subpattern . (identifier) @expr.path)))
(is_pattern_expression
  expression: _ @object
  pattern: (recursive_pattern !type (property_pattern_clause (subpattern . (identifier) @expr.member))))

(anonymous_object_creation_expression) @expr.object
(anonymous_object_creation_expression (identifier) @name @def.field . "=" . [(_) "this"] @value)

; Operators

[(lambda_expression type: (_)? @type) (anonymous_method_expression)] @expr.lambda
[(cast_expression type: (_) @type) (as_expression right: (_) @type) (default_expression type: (_) @type)
 (array_creation_expression type: (_) @type) (stackalloc_expression type: (_) @type)] @expr.cast
[(parenthesized_expression "(" . [(_) "this"] @value)
 (postfix_unary_expression (_) @value)
 (prefix_unary_expression ["-" "+" "~" "*" "&" "++" "--"] (_) @value)
 (checked_expression (_) @value)
 (ref_expression (_) @value)
 (with_expression . [(_) "this"] @value)
 (assignment_expression right: _ @value)
 (binary_expression left: (binary_expression operator: "+") @value operator: "+")] @expr.same
((await_expression (_) @value) @expr.same (#set! via "GetAwaiter GetResult"))
((element_access_expression expression: _ @value subscript: (_) @_index) @expr.same
 (#not-match? @_index "\\.\\.")
 (#set! via "this[]"))
(element_access_expression expression: _ @value subscript: (_ (argument (range_expression)))) @expr.same
[(conditional_expression consequence: _ @argument alternative: _ @argument)
 (binary_expression left: _ @argument operator: "??" right: _ @argument)
 (switch_expression (switch_expression_arm "=>" . [(_) "this"] @argument))] @expr.either

[(tuple_expression) (parenthesized_variable_designation)] @arguments @expr.tuple
(declaration_expression [name: (_) (parenthesized_variable_designation)] @value) @expr.same
(argument "out" (declaration_expression type: (implicit_type) @value) @expr.same)
((declaration_expression type: (_) @type) @expr.cast (#not-eq? @type "var"))
([(argument "out" (identifier) @expr.unknown) (assignment_expression left: (identifier) @expr.unknown)]
 (#eq? @expr.unknown "_"))

; Literals

(null_literal) @expr.null
([(string_literal) (verbatim_string_literal) (raw_string_literal) (interpolated_string_expression)
  (binary_expression left: [(string_literal) (interpolated_string_expression)] operator: "+")
  (binary_expression operator: "+" right: [(string_literal) (interpolated_string_expression)])] @expr.literal
 (#set! type "String"))
([(boolean_literal) (is_expression) (is_pattern_expression) (prefix_unary_expression "!")] @expr.literal
 (#set! type "bool"))
((binary_expression operator: _ @_sign) @expr.literal
 (#any-of? @_sign "==" "!=" "<" ">" "<=" ">=" "&&" "||")
 (#set! type "bool"))
((character_literal) @expr.literal (#set! type "char"))
((integer_literal) @expr.literal (#set! type "int"))
((integer_literal) @expr.literal (#match? @expr.literal "[lL]$") (#set! type "long"))
((real_literal) @expr.literal (#set! type "double"))
((real_literal) @expr.literal (#match? @expr.literal "[fF]$") (#set! type "float"))
((real_literal) @expr.literal (#match? @expr.literal "[mM]$") (#set! type "decimal"))
((typeof_expression) @expr.literal (#set! type "Type"))
((implicit_array_creation_expression (initializer_expression . (_) @argument)) @expr.literal
 (#set! type "Array"))
((query_expression (select_clause (_) @argument) .) @expr.literal (#set! type "IQueryable"))

; Types. A nullable type is the type itself, but for the simple values, which overloads tell apart.

((predefined_type) @expr.generic (#eq? @expr.generic "string") (#set! type "String"))
((predefined_type) @expr.generic (#eq? @expr.generic "object") (#set! type "Object"))
((type/identifier) @expr.unknown (#eq? @expr.unknown "dynamic"))
(enum_declaration "enum" @expr.generic (#set! type "Enum"))
((array_type type: (_) @argument) @expr.generic (#set! type "Array"))
[(nullable_type type: (_) @value) (pointer_type type: (_) @value) (ref_type type: (_) @value)
 (scoped_type type: (_) @value) (tuple_element type: (_) @value)] @expr.same
((nullable_type type: (_) @argument) @expr.generic
 (#match? @argument
   "^(bool|char|decimal|double|float|s?byte|u?(int|long|short)|DateTime(Offset)?|Guid|TimeSpan)$")
 (#set! type "Nullable"))
(tuple_type) @arguments @expr.tuple

; A tuple with names is an object that can be taken apart.
(tuple_type . (tuple_element name: (_))) @expr.object
(tuple_element type: (_) @type name: (_) @name) @def.field @def.parameter

; An expression tree is written as the lambda that it describes.
((generic_name (identifier) @ignore (type_argument_list . (generic_name) @value .)) @expr.same
 (#eq? @ignore "Expression")
 (#match? @value "^(Func|Action)<"))

; Raising, catching and matching

[(throw_statement (_) @use.raise) (throw_expression (_) @use.raise)]
(catch_declaration type: (_) @use.catch)
[(constant_pattern [(identifier) (member_access_expression) (tuple_expression)] @use.pattern)
 (relational_pattern [(identifier) (member_access_expression)] @use.pattern)
 (declaration_pattern type: (_) @use.pattern)
 (recursive_pattern type: (_) @use.pattern)
 (type_pattern type: (_) @use.pattern)
 (is_expression right: (_) @use.pattern)]
