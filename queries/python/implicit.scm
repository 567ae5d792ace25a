; The special methods that statements and expressions call. `rules.toml` has those of each sign.

(augmented_assignment left: (attribute) @access.update)
(delete_statement [(attribute) @access.delete (expression_list (attribute) @access.delete)])
(raise_statement . [(identifier) (attribute)] @access.call)

; Operators

([(binary_operator left: (_) @object operator: _ @implicit right: (_) @argument)
  (augmented_assignment left: (_) @object operator: _ @implicit right: (_) @argument)
  (comparison_operator (_) @object . ["<" "<=" "==" "!=" ">=" ">"] @implicit . (_) @argument)]
 (#set! calls "{}"))
((comparison_operator (_) @argument . ["in" "not in"] @implicit . (_) @object) (#set! calls "__contains__"))
((unary_operator operator: _ @implicit argument: (_) @object) (#set! calls "{}x"))

([(if_statement condition: (_) @object @implicit)
  (elif_clause condition: (_) @object @implicit)
  (while_statement condition: (_) @object @implicit)
  (assert_statement . [(identifier) (attribute) (call) (subscript)] @object @implicit)
  (if_clause (_) @object @implicit)
  (conditional_expression "if" . (_) @object @implicit)
  (not_operator argument: (_) @object @implicit)
  (boolean_operator left: (_) @object @implicit)]
 (#set! calls "__bool__"))

; Indexing

((subscript value: (_) @object "[" @implicit . (_) @argument) (#set! calls "__getitem__"))
([(assignment left: (subscript value: (_) @object "[" @implicit) right: (_) @argument)
  (pattern_list (subscript value: (_) @object "[" @implicit))]
 (#set! calls "__setitem__"))
((augmented_assignment left: (subscript value: (_) @object "[" @implicit))
 (#set! calls "__getitem__, __setitem__"))
((delete_statement [(subscript value: (_) @object "[" @implicit)
                    (expression_list (subscript value: (_) @object "[" @implicit))])
 (#set! calls "__delitem__"))

; Iteration, `with` and `await`

([(for_statement right: (_) @object @implicit)
  (for_in_clause right: (_) @object @implicit)
  (list_splat (_) @object @implicit)
  (yield "from" (_) @object @implicit)
  (assignment left: [(pattern_list) (tuple_pattern) (list_pattern)] right: (_) @object @implicit)]
 (#set! calls "__iter__")
 (#set! then "__next__"))
([(for_statement "async" right: (_) @object @implicit) (for_in_clause "async" right: (_) @object @implicit)]
 (#set! calls "__aiter__")
 (#set! then "__anext__"))
((dictionary_splat (_) @object @implicit) (#set! calls "keys, __getitem__"))

((with_item
   value: [(as_pattern . (_) @object @implicit)
           [(identifier) (attribute) (call) (subscript) (await)] @object @implicit])
 (#set! calls "__enter__, __exit__"))
((with_statement
   "async"
   (with_clause
     (with_item
       value: [(as_pattern . (_) @object @implicit)
               [(identifier) (attribute) (call) (subscript) (await)] @object @implicit])))
 (#set! calls "__aenter__, __aexit__"))
((await (_) @object @implicit) (#set! calls "__await__"))

; A value without a name is called, as is the one that a decorator's call gives.

([(call function: [(call) (subscript)] @object arguments: (argument_list "(" @implicit) @arguments)
  (decorator "@" @implicit (call) @object)]
 (#set! calls "__call__"))
((class_definition superclasses: (argument_list . [(identifier) (attribute)] @object @implicit))
 (#set! calls "__init_subclass__"))

; Builtins and formatting

((call function: (identifier) @implicit arguments: (argument_list . (_) @object))
 (#any-of? @implicit "abs" "aiter" "anext" "ascii" "bool" "bytes" "complex" "dir" "divmod" "float" "format" "hash"
                     "int" "iter" "len" "next" "pow" "repr" "reversed" "round" "str")
 (#set! calls "{}()"))
((call function: (identifier) @_function arguments: (argument_list . (_) @object @implicit))
 (#any-of? @_function "all" "any" "enumerate" "frozenset" "list" "set" "sorted" "sum" "tuple")
 (#set! calls "__iter__")
 (#set! then "__next__"))
((call function: (identifier) @_function arguments: (argument_list . (_) @object @implicit .))
 (#any-of? @_function "max" "min")
 (#set! calls "__iter__")
 (#set! then "__next__"))
((call function: (identifier) @_function arguments: (argument_list (_) @object @implicit))
 (#eq? @_function "zip")
 (#set! calls "__iter__")
 (#set! then "__next__"))
((call function: (identifier) @_function arguments: (argument_list . (_) . (_) @object @implicit))
 (#any-of? @_function "filter" "map")
 (#set! calls "__iter__")
 (#set! then "__next__"))
((call
   function: (attribute object: (string) attribute: (_) @_method)
   arguments: (argument_list . (_) @object @implicit))
 (#eq? @_method "join")
 (#set! calls "__iter__")
 (#set! then "__next__"))
((call
   function: (identifier) @_function
   arguments: (argument_list [(identifier) (attribute) (call) (subscript)] @object @implicit))
 (#eq? @_function "print")
 (#set! calls "__str__"))
((call function: (attribute) @implicit arguments: (argument_list . (_) @object))
 (#any-of? @implicit "copy.copy" "copy.deepcopy" "os.fspath")
 (#set! calls "{}()"))

((interpolation expression: (_) @object @implicit) (#set! calls "__format__"))
((interpolation expression: (_) @object @implicit "=" !format_specifier) (#set! calls "__repr__"))
((interpolation expression: (_) @object @implicit (type_conversion)) (#set! calls "__repr__"))
((interpolation expression: (_) @object @implicit (type_conversion) @_conversion)
 (#eq? @_conversion "!s")
 (#set! calls "__str__"))
(binary_operator
  left: [(string) (concatenated_string)] @value @format.percent
  operator: "%"
  right: [(tuple) @arguments [(identifier) (attribute) (call) (subscript)] @argument])
((call
   function: (attribute object: (string) @value @format.braces attribute: (_) @_method)
   arguments: (argument_list) @arguments)
 (#eq? @_method "format"))
