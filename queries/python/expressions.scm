; Expressions, types and the targets of assignments.

(identifier) @expr.name
(attribute object: (_) @object attribute: (_) @name) @expr.member
(member_type (type) @object (identifier) @name) @expr.member

(call function: (_) @callee arguments: (argument_list) @arguments) @expr.call
(call function: (_) @callee arguments: (generator_expression) @argument) @expr.call
(decorator [(identifier) (attribute) (parenthesized_expression)] @callee) @expr.call
((call function: (identifier) @ignore) @expr.super (#eq? @ignore "super"))
(keyword_argument name: (_) @name value: (_) @value) @expr.keyword
[(list_splat (_) @value) (dictionary_splat (_) @value) (list_splat_pattern (_) @value)] @expr.spread
((dictionary_splat) @expr.spread (#set! variadic_keywords))

; The parser is shown `*f()` as `-f()`. Elsewhere it may bind a star to the first name alone.
((unary_operator argument: (_) @value) @expr.spread (#match? @expr.spread "^\\*"))
(call function: (list_splat (_) @callee)) @expr.call
(attribute object: (list_splat (_) @object)) @expr.member
(subscript value: (list_splat (_) @value) @expr.same)

(lambda) @expr.lambda
(parenthesized_expression (_) @value) @expr.same
(named_expression value: (_) @value) @expr.same
(assignment right: (assignment right: (_) @value) @expr.same)
((await (_) @value) @expr.same (#set! via "__await__?"))
(boolean_operator left: (_) @argument "or" right: (_) @argument) @expr.either
(boolean_operator "and" right: (_) @value) @expr.same
(conditional_expression . (_) @argument . (_) . (_) @argument) @expr.either
((binary_operator left: (_) @value "+") @expr.same (#set! via "__add__"))
(binary_operator left: [(string) (list)] @value ["%" "*"]) @expr.same

; Literals

(none) @expr.null
([(string) (concatenated_string)] @expr.literal (#set! type "str"))
((integer) @expr.literal (#set! type "int"))
((float) @expr.literal (#set! type "float"))
([(true) (false)] @expr.literal (#set! type "bool"))
([(list . (_)? @argument) (list_comprehension body: (_) @argument)] @expr.literal (#set! type "list"))
([(set . (_) @argument) (set_comprehension body: (_) @argument)] @expr.literal (#set! type "set"))
((generator_expression body: (_) @argument) @expr.literal (#set! type "Iterator"))
([(dictionary . (pair key: (_) @argument value: (_) @argument)?)
  (dictionary_comprehension body: (pair key: (_) @argument value: (_) @argument))] @expr.literal
 (#set! type "dict"))
[(tuple) (expression_list) (pattern_list) (tuple_pattern) (list_pattern)] @arguments @expr.tuple
(as_pattern_target (list) @arguments @expr.tuple)

; Brackets index a value, or give a type its arguments.

((subscript value: (_) @object subscript: (_) @argument) @expr.generic (#set! via "__getitem__"))
(subscript value: (_) @value subscript: (slice)) @expr.same
(generic_type (identifier) @object (type_parameter) @arguments) @expr.generic

; Types

(union_type) @arguments @expr.either
(binary_operator left: (_) @argument "|" right: (_) @argument) @expr.either
(except_clause (as_pattern . (tuple) @arguments @expr.either))
((call function: (identifier) @_test arguments: (_ . (_) . (tuple) @arguments @expr.either))
 (#eq? @_test "isinstance"))

([(type (string (string_content) @inject @value) @expr.same)
  (type (subscript subscript: (string (string_content) @inject @value) @expr.same))]
 (#match? @value "^[A-Za-z_][\\w.\\[\\], |]*$"))

((assignment
   right: (subscript value: (_) @_form subscript: (string (string_content) @inject @value) @expr.same))
 (#match? @_form "(^|\\.)(Union|Optional|List|Type)$"))

([(generic_type (identifier) @_form (type_parameter) @arguments)
  (subscript value: (_) @_form subscript: (_) @argument)] @expr.either
 (#match? @_form "(^|\\.)Union$"))

([(generic_type (identifier) @_form (type_parameter . (_) @type))
  (subscript value: (_) @_form subscript: (_) @type)] @expr.class_of
 (#match? @_form "^type$|(^|\\.)Type$"))

([(generic_type (identifier) @_form (type_parameter . (type [(list) @arguments (ellipsis)]) . (_) @type))
  (subscript value: (_) @_form subscript: [(list) @arguments (ellipsis)] subscript: (_) @type)] @expr.signature
 (#match? @_form "(^|\\.)Callable$"))

([(generic_type (identifier) @_form (type_parameter) @arguments @_items)
  (subscript value: (_) @_form subscript: (_) @argument) @_items] @expr.tuple
 (#match? @_form "^tuple$|(^|\\.)Tuple$")
 (#not-match? @_items "\\.\\.\\.\\s*\\]$"))

([(generic_type (identifier) @_form (type_parameter) @ignore)
  (type (subscript value: (_) @_form) @ignore)] @expr.literal
 (#match? @_form "(^|\\.)Literal$")
 (#set! type "str"))

((type [(identifier) (attribute)] @expr.this) (#match? @expr.this "(^|\\.)Self$"))

; Raising, catching and matching

(raise_statement . (_) @use.raise)
(except_clause . [(identifier) (attribute) (tuple) (parenthesized_expression)] @use.catch)
(except_clause (as_pattern . (_) @use.catch))

; In a pattern the names of `a.b.C` are siblings, so each stands for the path up to itself.
[(case_pattern (dotted_name (identifier) @object . (identifier) @expr.member))
 (union_pattern (dotted_name (identifier) @object . (identifier) @expr.member))
 (keyword_pattern (dotted_name (identifier) @object . (identifier) @expr.member))
 (dict_pattern (dotted_name (identifier) @object . (identifier) @expr.member))
 (class_pattern (dotted_name (identifier) @object . (identifier) @expr.member))]
[(case_pattern (dotted_name (identifier) (identifier) @use.pattern .))
 (union_pattern (dotted_name (identifier) (identifier) @use.pattern .))
 (keyword_pattern (dotted_name (identifier) (identifier) @use.pattern .))
 (dict_pattern (dotted_name (identifier) (identifier) @use.pattern .))]
(class_pattern (dotted_name (identifier) @value @use.pattern .) @expr.same)
(keyword_pattern . (identifier) @ignore)
