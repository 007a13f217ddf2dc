(package_declaration [(identifier) (scoped_identifier)] @package)

(class_declaration name: (_) @class body: (_) @body) @declaration
(record_declaration name: (_) @class body: (_) @body) @declaration
(enum_declaration name: (_) @enum body: (_) @body) @declaration
(interface_declaration name: (_) @interface body: (_) @body @open) @declaration
(annotation_type_declaration name: (_) @interface body: (_) @body @open) @declaration

(method_declaration name: (_) @function body: (_)? @body) @declaration
(constructor_declaration name: (_) @function body: (_) @body) @declaration
(compact_constructor_declaration name: (_) @function body: (_) @body) @declaration
(annotation_type_element_declaration name: (_) @function "default"? @body) @declaration
[(method_declaration parameters: (_ [(formal_parameter) (spread_parameter)] @overload))
 (constructor_declaration parameters: (_ [(formal_parameter) (spread_parameter)] @overload))]
(formal_parameter (modifiers)? @omit name: (_) @omit)
(spread_parameter (modifiers)? @omit (variable_declarator) @omit)

(field_declaration declarator: (_ name: (_) @field "="? @body)) @declaration
(constant_declaration declarator: (_ name: (_) @const "="? @body)) @declaration
(enum_constant name: (_) @const @public [(argument_list) (class_body)]? @body) @declaration

(modifiers ["public" "protected"] @public)
(modifiers "private" @private)

[(annotation) (marker_annotation)] @attribute
([(annotation name: (_) @test) (marker_annotation name: (_) @test)]
 (#match? @test "(^|\\.)(Parameterized|Repeated)?Test(Factory)?$"))
(method_declaration name: (_) @test.custom (#match? @test.custom "^test"))

; The preprocessor marks comments, literals, and the calls in the bodies that it takes out.
(method_invocation name: (_) @call)
(method_reference (_) . (identifier) @call)
(object_creation_expression type: [
  (type_identifier) @call
  (scoped_type_identifier (type_identifier) @call .)
  (generic_type [(type_identifier) @call (scoped_type_identifier (type_identifier) @call .)])])
