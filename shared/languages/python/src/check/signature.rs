//! The parameter lists by which a function or class can be called.

use codewake_modular::parameters::{self, Misfit, Parameter, Passing};

use super::Checker;
use crate::facts::{Code, Flags, Id, Op, UnitKind};
use crate::types::{Place, Target, UnitRef};

pub type Signature<'a> = Vec<Parameter<'a>>;

/// A field of a dataclass, named tuple or typed dictionary.
pub struct Field<'a> {
    pub name: &'a str,
    pub annotation: Place<'a>,
    pub value: Place<'a>,
    pub owner: Place<'a>,
}

impl<'a> Checker<'a> {
    /// Why a call does not fit a function or class, decorators aside. `arguments` are nodes of `code`.
    pub fn misfit(
        &mut self,
        callee: UnitRef<'a>,
        is_bound: bool,
        code: &'a Code,
        arguments: &[Id],
    ) -> Option<Misfit<'a>> {
        let signature = self.signature(callee, is_bound)?;
        with_shape(code, arguments, |shape| {
            parameters::misfit(&signature, shape)
        })
    }

    /// The parameters that take a call's arguments, if they are known.
    pub fn signature(&mut self, callee: UnitRef<'a>, is_bound: bool) -> Option<Signature<'a>> {
        match callee.unit.kind {
            UnitKind::Class => self.constructor(callee.definition()),
            _ => Some(parameters_of(
                implementation(callee.definition())?,
                is_bound,
            )),
        }
    }

    /// The function that takes the arguments of a call of a class, if it is written in the tree.
    pub fn constructor_function(&mut self, class: Place<'a>) -> Option<UnitRef<'a>> {
        let found = self
            .find(class, "__init__")
            .or_else(|| self.find(class, "__new__"))?;
        let mut nearer = self
            .with_ancestors(class)
            .take_while(|&it| it != found.owner.class);
        match self.value_at(found.place).names {
            _ if nearer.any(|it| it.flags().contains(Flags::DATACLASS)) => None,
            &[Target::Definition(function)] if function.is_own() => Some(function),
            _ => None,
        }
    }

    fn constructor(&mut self, class: Place<'a>) -> Option<Signature<'a>> {
        let lineage = self.lineage(class);
        if let Some(function) = self.constructor_function(class) {
            // An outside base may come first.
            let is_sure = !lineage.is_open
                || function.unit.owner() == class.unit.unit.id
                    && function.module == class.unit.module;
            return is_sure.then(|| self.signature(function, true))?;
        }
        if lineage.is_open || lineage.metaclass.is_some() {
            return None;
        }

        let is_record = lineage.flags.contains(Flags::DATACLASS) || lineage.inherits("NamedTuple");
        if is_record || lineage.is_typed_dict() {
            return Some(self.field_parameters(class));
        }
        let is_plain = lineage.ancestor_classes().all(|it| it.unit.is_own())
            && lineage
                .outside
                .iter()
                .all(|&base| base != "builtins.type" && base != "abc.ABCMeta")
            && self.find(class, "__init__").is_none();
        (is_plain && self.is_closed(class)).then(Signature::new)
    }

    /// The annotated variables that make a record, the inherited first.
    pub fn fields(&mut self, class: Place<'a>) -> Vec<Field<'a>> {
        let lineage = self.lineage(class);
        let is_dataclass = lineage.flags.contains(Flags::DATACLASS);
        let owners = lineage
            .ancestors
            .iter()
            .rev()
            .map(|it| it.class)
            .chain([class]);
        let owners = owners.filter(|it| it.unit.is_own() && it.is_declared());

        let mut fields: Vec<Field> = Vec::new();
        for owner in owners.filter(|it| !is_dataclass || it.flags().contains(Flags::DATACLASS)) {
            self.ask_members(owner.unit);
            for variable in &owner.unit.unit.variables {
                let name = variable.short_name();
                let &[value, annotation] = owner.code().operands(variable.node) else {
                    continue;
                };
                let (value, annotation) = (owner.beside(value), owner.beside(annotation));
                if annotation.id == Id::ABSENT || form_name(annotation) == "ClassVar" {
                    continue;
                }
                let field = Field {
                    name,
                    annotation,
                    value,
                    owner,
                };
                match fields.iter().position(|earlier| earlier.name == name) {
                    Some(position) => fields[position] = field,
                    None => fields.push(field),
                }
            }
        }
        fields
    }

    fn field_parameters(&mut self, class: Place<'a>) -> Signature<'a> {
        let is_typed_dict = self.lineage(class).is_typed_dict();
        let (mut parameters, mut marked) = (Signature::new(), None);
        for field in self.fields(class) {
            let Field {
                name,
                annotation,
                value,
                owner,
            } = field;
            let code = owner.code();
            if form_name(annotation) == "KW_ONLY" {
                marked = Some(owner);
                continue;
            }
            let options = match code.read(value.id) {
                (Op::Call, _, [callee, options @ ..])
                    if matches!(code.name(*callee), "field" | "ib" | "Field") =>
                {
                    Some(options)
                }
                _ => None,
            };
            let option = |name| code.keyword(options?, name);
            if option("init") == Some(Id::FALSE) {
                continue;
            }

            let is_optional = match (form_name(annotation), options) {
                ("Required", _) => false,
                ("NotRequired", _) => true,
                _ if is_typed_dict => {
                    code.keyword(code.operands(owner.operands()[0]), "total") == Some(Id::FALSE)
                }
                (_, Some(options)) => {
                    options.iter().any(|&it| code.op(it) != Op::Keyword)
                        || ["default", "default_factory", "factory"]
                            .into_iter()
                            .any(|it| option(it).is_some())
                }
                (_, None) => value.id != Id::ABSENT,
            };
            let by_keyword = is_typed_dict
                || marked == Some(owner)
                || option("kw_only").map_or(owner.flags().contains(Flags::KEYWORDS_ONLY), |it| {
                    it == Id::TRUE
                });
            let passing = if by_keyword {
                Passing::Keyword
            } else {
                Passing::PositionOrKeyword
            };
            parameters.push(Parameter {
                name,
                passing,
                is_optional,
            });
        }
        parameters.sort_by_key(|parameter| parameter.passing == Passing::Keyword);
        parameters
    }
}

/// The function of a group that has a body, or the function itself.
pub fn implementation(function: Place) -> Option<Place> {
    match function.code().read(function.id) {
        (Op::Function(_), ..) => Some(function),
        (Op::Group, _, parts) => {
            let mut parts = parts.iter().map(|&part| function.beside(part));
            parts.find(|part| !part.flags().contains(Flags::OVERLOAD))
        }
        _ => None,
    }
}

pub fn parameters_of(function: Place, is_bound: bool) -> Signature {
    let code = function.code();
    let parameter = |parameter: Place| match code.read(parameter.id) {
        (Op::Parameter { passing, .. }, name, &[_, default]) => {
            // Before `/`, two leading underscores said the same.
            let is_marked =
                passing.has_position() && name.starts_with("__") && !name.ends_with("__");
            let passing = if is_marked {
                Passing::Position
            } else {
                passing
            };
            Some(Parameter {
                name,
                passing,
                is_optional: default != Id::ABSENT,
            })
        }
        _ => None,
    };
    let mut parameters = Signature::from_iter(function.parameters().filter_map(parameter));
    if is_bound
        && parameters
            .first()
            .is_some_and(|first| first.passing.has_position())
    {
        parameters.remove(0);
    }
    parameters
}

/// The `ClassVar` of `ClassVar` or `typing.ClassVar[int]`.
fn form_name(annotation: Place<'_>) -> &str {
    match annotation.code().read(annotation.id) {
        (Op::Subscript, _, &[form, ..]) => annotation.code().name(form),
        (_, name, _) => name,
    }
}

/// Runs `judge` on the shape of a call's arguments.
pub fn with_shape<'a, T>(
    code: &'a Code,
    arguments: &[Id],
    judge: impl FnOnce(parameters::Arguments<'a, '_>) -> T,
) -> T {
    let count = |op| arguments.iter().filter(|&&it| code.op(it) == op).count();
    let keywords = arguments.iter().filter(|&&it| code.op(it) == Op::Keyword);
    let keywords = Vec::from_iter(keywords.map(|&it| code.name(it)));
    let (spreads, keyword_spreads) = (count(Op::Spread), count(Op::SpreadKeywords));
    judge(parameters::Arguments {
        positional: arguments.len() - keywords.len() - spreads - keyword_spreads,
        keywords: &keywords,
        spreads_positions: spreads > 0,
        spreads_keywords: keyword_spreads > 0,
    })
}
