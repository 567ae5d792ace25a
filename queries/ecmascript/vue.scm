; The options of Vue's components and Pinia's stores, and what is registered with Vue. Any script may hold them.

((call_expression function: (_) @_function arguments: (arguments (object) @expr.object))
 (#any-of? @_function
   "createApp" "defineComponent" "defineNuxtComponent" "defineStore" "Vue.component" "Vue.extend" "Vue.mixin"
   "app.component" "app.mixin")
 (#set! component))
((new_expression constructor: (identifier) @_class arguments: (arguments . (object) @expr.object))
 (#eq? @_class "Vue")
 (#set! component))
; A mixin is a plain object, which only its keys give away.
((object (pair key: (property_identifier) @_key value: (object (method_definition)))) @expr.object
 (#any-of? @_key "computed" "methods")
 (#set! component))

; A computed value is read as a property is. One that can be set is an object with `get` and `set`.
((pair
   key: (property_identifier) @_key
   value: (object [(method_definition) (pair value: [(function_expression) (arrow_function)])] @def))
 (#eq? @_key "computed")
 (#set! property)
 (#set! getter))
((pair
   key: (property_identifier) @_key
   value: (object
     (pair
       key: (property_identifier) @name
       value: (object [(method_definition name: (_) @_accessor) (pair key: (_) @_accessor)] @def))))
 (#eq? @_key "computed")
 (#eq? @_accessor "get")
 (#set! property)
 (#set! getter))
((pair
   key: (property_identifier) @_key
   value: (object
     (pair
       key: (property_identifier) @name
       value: (object [(method_definition name: (_) @_accessor) (pair key: (_) @_accessor)] @def))))
 (#eq? @_key "computed")
 (#eq? @_accessor "set")
 (#set! property)
 (#set! setter))
; As a method, that object holds no members, which leaves the two accessors to `computed`.
((pair key: (property_identifier) @_key value: (object (pair value: (object)) @def.method))
 (#eq? @_key "computed")
 (#set! hidden)
 (#set! unlisted))

((pair
   key: (property_identifier) @_key
   value: (object (pair key: (string (string_fragment) @name) value: (identifier) @value) @def.field))
 (#eq? @_key "components")
 (#set! member))

; `app.component("user-card", UserCard)`
((call_expression
   function: (member_expression property: (_) @_method)
   arguments: (arguments . (string (string_fragment) @name) . (_) @value .) @def.variable)
 (#eq? @_method "component")
 (#set! registered)
 (#set! unlisted)
 (#set! hidden))

; `Vue.prototype.$api = api`
((assignment_expression
   left: (member_expression
     object: (member_expression) @_holder
     property: (_) @name)
   right: [(identifier) (member_expression) (call_expression) (new_expression) (object)] @value) @def.variable
 (#match? @_holder "^_?Vue\\.prototype$|\\.globalProperties$")
 (#set! registered)
 (#set! unlisted)
 (#set! hidden))

; A plugin of Nuxt returns `{ provide: { api } }`.
((return_statement
   (object
     . (pair
         key: (property_identifier) @_key
         value: (object [(shorthand_property_identifier) (pair) (method_definition)] @def))
     .))
 (#eq? @_key "provide")
 (#set! registered))
