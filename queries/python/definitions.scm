; Classes, functions, parameters and variables.

(class_definition name: (identifier) @name body: (_) @body) @def.class
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript) (call)] @base)) @def
; `ABCMeta` only looks for abstract methods.
((class_definition superclasses: (_ (keyword_argument name: (_) @_keyword value: (_) @_maker))) @def
 (#eq? @_keyword "metaclass")
 (#not-match? @_maker "(^|\\.)ABCMeta$")
 (#set! has_metaclass))

(function_definition name: (identifier) @name return_type: (_)? @type body: (_) @body) @def.function
((function_definition name: (identifier) @_name) @def.constructor (#eq? @_name "__init__"))
((function_definition name: (identifier) @_name) @def
 (#any-of? @_name "__new__" "__init_subclass__" "__class_getitem__")
 (#set! class_method))

((function_definition "async") @def (#set! async))
(type_alias_statement
  left: (type [(identifier) @name (generic_type (identifier) @name)])
  right: (_) @type) @def.type

(function_definition type_parameters: (_ (type (identifier) @name) @def.type_parameter))
(class_definition type_parameters: (_ (type (identifier) @name) @def.type_parameter))
(type_alias_statement left: (type (generic_type (_ (type (identifier) @name) @def.type_parameter))))
((constrained_type . (type) @name ":" @_sign (type) @type) @def.type_parameter (#eq? @_sign ":"))

; In `[T = int]` and `[T: Base = Sub]` the parser is shown a colon for the `=`.
((type_parameter (type (constrained_type . (type (identifier)) @name ":" @_sign (type) @value) @def.type_parameter))
 (#eq? @_sign "="))
((constrained_type ":" (type (constrained_type . (type) @value ":" @_sign) @expr.same)) (#eq? @_sign "="))
((constrained_type ":" @expr.class_of (type) @type) (#eq? @expr.class_of "="))

; Documentation

"comment" @comment
(function_definition body: (block . (expression_statement (string (string_content) @doc)))) @def
(class_definition body: (block . (expression_statement (string (string_content) @doc)))) @def
((module . (expression_statement (string (string_content) @doc)) @comment) (#set! file_doc))

; Decorators

(decorator) @decorator
((decorator (identifier) @_name) @decorator (#eq? @_name "staticmethod") (#set! static))
((decorator (identifier) @_name) @decorator (#eq? @_name "classmethod") (#set! class_method))
((decorator [(identifier) (attribute)] @_name) @decorator
 (#match? @_name "property$|\\.getter$")
 (#set! property)
 (#set! getter))
((decorator (attribute) @_name) @decorator (#match? @_name "\\.setter$") (#set! property) (#set! setter))
((decorator (attribute) @_name) @decorator (#match? @_name "\\.deleter$") (#set! property) (#set! deleter))
((decorator [(identifier) (attribute)] @_name) @decorator (#match? @_name "classproperty$") (#set! class_method))
((decorator [(identifier) (attribute)] @_name) @decorator
 (#match? @_name "(^|\\.)overload$")
 (#set! declaration))

; Parameters

(parameters (identifier) @name @def.parameter)
(lambda_parameters (identifier) @name @def.parameter)
(default_parameter name: (_) @name value: (_) @value) @def.parameter
(typed_default_parameter name: (_) @name type: (_) @type value: (_) @value) @def.parameter
(typed_parameter (identifier) @name type: (_) @type) @def.parameter

([(parameters (list_splat_pattern (identifier) @name) @def.parameter)
  (lambda_parameters (list_splat_pattern (identifier) @name) @def.parameter)
  (typed_parameter (list_splat_pattern (identifier) @name) type: (_) @type) @def.parameter]
 (#set! variadic)
 (#set! type "list"))

([(dictionary_splat_pattern (identifier) @name) @def.parameter]
 (#set! variadic_keywords)
 (#set! type "dict"))
((typed_parameter (dictionary_splat_pattern) @def.parameter type: (_) @type) (#set! type "_Keywords"))
((parameters
   (keyword_separator)
   [(identifier) (default_parameter) (typed_parameter) (typed_default_parameter)] @def.parameter)
 (#set! keyword_only))

; Variables

(assignment left: (_) @pattern type: (_)? @type right: (_)? @value) @def.variable
((assignment left: (identifier) @_name) @def.constant (#match? @_name "^_?[A-Z][A-Z0-9_]+$"))
; The fields of a named tuple also have positions.
((class_definition
   superclasses: (_ . (_) @_base)
   body: (_ (expression_statement (assignment type: (_) @type) @def.parameter)))
 (#match? @_base "(^|\\.)NamedTuple$"))

(augmented_assignment left: (_) @pattern) @assign
(delete_statement (attribute) @pattern) @assign
(named_expression name: (_) @pattern value: (_) @value) @def.variable

((assignment left: (identifier) @name right: (call function: (_) @_maker)) @def.type_parameter
 (#match? @_maker "(^|\\.)TypeVar$"))
((assignment
   right: (call
     function: (_) @_maker
     arguments: (_ (keyword_argument name: (_) @_keyword value: (_) @type)))) @def
 (#eq? @_keyword "bound")
 (#match? @_maker "(^|\\.)TypeVar$"))

((for_statement left: (_) @pattern @def.variable right: (_) @value) (#set! via "__iter__ __next__"))

[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope
([(list_comprehension (for_in_clause left: (_) @pattern right: (_) @value) @def.variable)
  (set_comprehension (for_in_clause left: (_) @pattern right: (_) @value) @def.variable)
  (dictionary_comprehension (for_in_clause left: (_) @pattern right: (_) @value) @def.variable)
  (generator_expression (for_in_clause left: (_) @pattern right: (_) @value) @def.variable)] @within
 (#set! via "__iter__ __next__"))

((with_item value: (as_pattern . (_) @value alias: (_) @pattern) @def.variable)
 (#set! via "__enter__? __aenter__?"))
(except_clause (as_pattern . (_) @type alias: (_) @pattern) @def.variable)

(case_pattern (as_pattern (case_pattern (class_pattern . (dotted_name) @type)) (identifier) @pattern) @def.variable)
(case_pattern (dotted_name . (identifier) @pattern .) @def.variable)
(keyword_pattern (dotted_name . (identifier) @pattern .) @def.variable)

(global_statement (identifier) @outer)
(nonlocal_statement (identifier) @outer)
(return_statement (_) @value) @return
(lambda body: (_) @return)

; After a successful `isinstance`, a variable has that type.

([(if_statement
    condition: (call function: (identifier) @_test arguments: (_ . (identifier) @name . (_) @type)) @def.variable
    consequence: (_) @within)
  (elif_clause
    condition: (call function: (identifier) @_test arguments: (_ . (identifier) @name . (_) @type)) @def.variable
    consequence: (_) @within)
  (if_statement
    condition: (boolean_operator
      left: (call function: (identifier) @_test arguments: (_ . (identifier) @name . (_) @type))
      "and") @def.variable
    consequence: (_) @within)
  (conditional_expression
    . (_) @within
    . (call function: (identifier) @_test arguments: (_ . (identifier) @name . (_) @type)) @def.variable)
  (boolean_operator
    left: (call function: (identifier) @_test arguments: (_ . (identifier) @name . (_) @type)) @def.variable
    "and"
    right: (_) @within)
  (assert_statement
    . (call function: (identifier) @_test arguments: (_ . (identifier) @name . (_) @type)) @def.variable)]
 (#eq? @_test "isinstance")
 (#set! narrowing))

; What a branch assigns holds within it, and after the statement unless the branch leaves.

(if_statement consequence: (_) @branch) @within
(if_statement alternative: (elif_clause consequence: (_) @branch)) @within
((if_statement alternative: (else_clause body: (_) @branch)) @within (#set! otherwise))
(try_statement (except_clause (block) @branch)) @within
(match_statement body: (_ (case_clause consequence: (_) @branch))) @within
((block [(return_statement) (raise_statement)]) @branch (#set! exits))
