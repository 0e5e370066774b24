"""Answer "what does this call reach?" with one answer or none."""

from dataclasses import replace

from slice_engine.flow.outline import Definition, Wrapping
from slice_engine.syntax import terms as t
from slice_engine.syntax.terms import Term
from slice_engine.workspace import known
from slice_engine.workspace.classes import Classes
from slice_engine.workspace.file import File
from slice_engine.workspace.meanings import (
    Callee,
    Expression,
    Known,
    Meaning,
    Object,
    Type,
    Wrapped,
    expression,
)
from slice_engine.workspace.modules import Found
from slice_engine.workspace.names import Files, Names
from slice_engine.workspace.parts import Routine


class Resolver:
    def __init__(self, files: Files) -> None:
        self._memo = files.memo
        self.names = Names(files, self.meaning)
        self.classes = Classes(files.memo, self.meaning)

    def callee(self, file: File, term: Term | None) -> Callee | None:
        """Return what a call of the term reaches. For an assignment, give a `Setter`."""
        if term is None:
            return None
        try:
            return self._memo.get((file, term, "called"), lambda: self._called(file, term))
        except RecursionError:
            return None

    def meaning(self, file: File, term: Term | None) -> Meaning | None:
        if term is None:
            return None
        return self._memo.get((file, term), lambda: self._follow(file, term))

    def dotted(self, file: File, term: Term | None) -> str:
        """Return the name that the file imports a term by, such as `numpy.asarray`, or nothing.

        No other file is read, and a builtin is `builtins.len`.
        """
        match t.without_variables(term):
            case t.Imported(module, name):
                return f"{module}.{name}" if name else module
            case t.Attribute(owner, name):
                return (head := self.dotted(file, owner)) and f"{head}.{name}"
            case t.Global(name) if name in file.summary.bindings:
                bound = file.summary.bindings[name]
                return self.dotted(file, bound) if isinstance(bound, t.Imported) else ""
            case t.Global(name):
                return getattr(self.names.of_global(file, name), "name", "")
        return ""

    def _called(self, file: File, term: Term) -> Callee | None:
        callee = self._as_callable(self.meaning(file, term))
        name = type(term) is not t.Setter and getattr(term, "name", None)
        is_patched = callee and name and file.summary.stores(name)
        return replace(callee, is_sure=False) if callee and is_patched else callee

    def _follow(self, file: File, term: Term) -> Meaning | None:
        match term:
            case t.Attribute(owner, name):
                return self._attribute(self.meaning(file, owner), name)
            case t.Global(name, assigned):
                if assigned is None or name in file.summary.rebound:
                    return self.names.of_global(file, name)
                return self._through(self.meaning(file, assigned), name)
            case t.Imported():
                return self.names.imported(file, term)
            case t.Defined(qualified_name):
                return self._defined(file, qualified_name)
            case t.Result():
                return self._result(file, term)
            case t.Instance(of) | t.Subclass(of) | t.Super(of):
                named = self.meaning(file, of)
                if not isinstance(named, Object) or named.is_instance:
                    return None
                is_class, is_super = type(term) is t.Subclass, type(term) is t.Super
                return Object(named.type, not is_class, is_exact=False, is_super=is_super)
            case t.Variable(value=value):
                return self.meaning(file, value)
            case t.Declared(value, annotation):
                given = self.meaning(file, value)
                is_object = isinstance(given, Object | Callee | Found)
                return given if is_object else self.meaning(file, annotation) or given
            case t.Awaited(awaitable):
                return _unwrapped(self.meaning(file, awaitable), is_awaitable=True)
            case t.Entered(manager):
                return self._entered(self.meaning(file, manager))
            case t.Setter(owner, name):
                return self._setter(self.meaning(file, owner), name)
        return Expression(file, term)

    def _defined(self, file: File, qualified_name: str) -> Meaning | None:
        if outline := file.summary.class_named(qualified_name):
            for decorator in outline.decorators:
                is_known = self.known_name(file, decorator) in known.KEEP_CLASSES
                if not (is_known or self.wrapping(file, decorator) is Wrapping.KEEPS):
                    return None
            is_alone = not file.summary.routine(qualified_name)
            return Object(Type(file, qualified_name), is_instance=False) if is_alone else None
        routine = file.summary.routine(qualified_name)
        return self.decorated(routine) if routine else None

    def decorated(self, routine: Routine) -> Callee:
        definition, is_sure = routine.definition, True
        for decorator in definition.decorators:
            name = self.known_name(routine.file, decorator)
            if name not in known.KEEP_CALLS and name not in known.PROPERTIES:
                wrapping = self.wrapping(routine.file, decorator)
                is_vouched_for = wrapping is Wrapping.UNKNOWN and definition.documents_parameters
                is_sure &= wrapping is Wrapping.KEEPS or is_vouched_for
        return Callee(routine, needs_receiver=definition.has_receiver, is_sure=is_sure)

    def known_name(self, file: File, decorator: Term | None) -> str:
        meaning = self.meaning(file, _maker(decorator) or decorator)
        return meaning.name if isinstance(meaning, Known) else ""

    def _decorators(self, routine: Routine) -> set[str]:
        return {self.known_name(routine.file, it) for it in routine.definition.decorators}

    def wrapping(self, file: File, decorator: Term | None) -> Wrapping:
        maker = _maker(decorator)
        callee = self.meaning(file, maker or decorator)
        if not (isinstance(callee, Callee) and callee.is_sure):
            return Wrapping.UNKNOWN
        match callee.routine.definition.wrapping, bool(maker):
            case (Wrapping.KEEPS, False) | (Wrapping.MAKES_KEEPER, True):
                return Wrapping.KEEPS
            case Wrapping.ALTERS, _:
                return Wrapping.ALTERS
        return Wrapping.UNKNOWN

    def _attribute(self, owner: Meaning | None, name: str) -> Meaning | None:
        if isinstance(owner, Found):
            return self.names.attribute(owner, name)
        if not isinstance(owner, Object):
            return None
        member = self._member(owner, name)
        if isinstance(member, Callee) and self._decorators(member.routine) & known.PROPERTIES:
            return self._returned(member) if owner.is_instance else None
        if owner.is_instance and not owner.is_super:
            ancestry = filter(None, self.classes.ancestry(owner.type))
            if holders := [it for it in ancestry if name in it.outline.attributes]:
                return self._held(holders, name)
        if isinstance(member, Expression):
            # An instance or a subclass may have a value of its own, and an Enum makes members.
            is_fixed = (
                owner.is_exact and not owner.is_instance and self.classes.is_plain(owner.type)
            )
            return self._through(member, name) if is_fixed else None
        return member

    def _member(self, owner: Object, name: str) -> Meaning | None:
        """Return what a class body gives, bound as it would be."""
        if not (holder := self.classes.owner_of(name, owner)):
            return None
        term = holder.outline.members.get(name, t.Defined(f"{holder.qualified_name}.{name}"))
        member = self.meaning(holder.file, term)
        if isinstance(member, Object) and member.is_instance:
            return None if self.classes.owner_of("__get__", member) else member
        if not isinstance(member, Callee):
            return member
        if not member.routine.definition.has_receiver:
            # A plain function that is put into a class takes the receiver for its first argument.
            return member if known.STATIC in self._decorators(member.routine) else None
        takes_class = known.CLASS_METHOD in self._decorators(member.routine)
        if name == "__new__" or not (owner.is_instance or takes_class) or not member.needs_receiver:
            return member
        return replace(member, receiver=owner, needs_receiver=False)

    def _held(self, holders: list[Type], name: str) -> Meaning | None:
        """Return what an instance's attribute holds. Its value is not ours to know."""
        term = holders[0].outline.attributes[name]
        if len(holders) > 1 and not isinstance(term, t.Declared):
            return None
        held = self.meaning(holders[0].file, term)
        if isinstance(held, Object):
            return replace(held, is_exact=False)
        return held if isinstance(held, Callee | Found) else None

    def _as_callable(self, meaning: Meaning | None) -> Callee | None:
        if isinstance(meaning, Object):
            meaning = (
                self._member(meaning, "__call__")
                if meaning.is_instance
                else self._constructor(meaning)
            )
        return meaning if isinstance(meaning, Callee) else None

    def _constructor(self, made: Object) -> Callee | None:
        if not self.classes.is_called_plainly(made.type):
            return None
        instance = replace(made, is_instance=True)
        ancestry = self.classes.ancestry(made.type)
        holders = {self.classes.owner_of(it, instance): it for it in ("__new__", "__init__")}
        holder = next((it for it in ancestry if it and it in holders), None)
        member = holder and self._member(instance, holders[holder])
        if not isinstance(member, Callee):
            return None
        definition = member.routine.definition
        below = filter(None, ancestry[: ancestry.index(holder)])
        if definition.is_generated and any(_redeclares(it, definition) for it in below):
            return None
        return replace(member, receiver=instance, needs_receiver=False)

    def _result(self, file: File, call: t.Result) -> Meaning | None:
        match self.meaning(file, call.callee):
            case Known(known.PARTIAL) if call.arguments:
                return self._partial(file, call)
            case Known():
                return None if call.arguments is None else Expression(file, call)
            case Object(is_instance=False) as made:
                is_plain = self.classes.is_called_plainly(made.type)
                return replace(made, is_instance=True) if is_plain else None
            case other:
                callee = self._as_callable(other)
        if not (callee and callee.is_sure):
            return None
        definition = callee.routine.definition
        if self._decorators(callee.routine) & known.MANAGERS:
            return Wrapped(self.meaning(callee.routine.file, definition.yields), is_awaitable=False)
        returned = self._returned(callee)
        return Wrapped(returned, is_awaitable=True) if definition.is_async else returned

    def _returned(self, callee: Callee) -> Meaning | None:
        definition, receiver = callee.routine.definition, callee.receiver
        if definition.returns_receiver:
            return receiver and replace(receiver, is_instance=True, is_super=False)
        returned = self.meaning(callee.routine.file, definition.returns)
        # A base that promises its own class often gives the subclass that it was called on.
        bases = self.classes.ancestry(receiver.type)[1:] if receiver else ()
        return None if isinstance(returned, Object) and returned.type in bases else returned

    def _partial(self, file: File, call: t.Result) -> Callee | None:
        wrapped, *arguments = call.arguments or ()
        if not (callee := self.callee(file, wrapped)):
            return None
        return replace(
            callee,
            preset=(*callee.preset, *(expression(file, it) for it in arguments)),
            preset_keywords=(
                *callee.preset_keywords,
                *((name, expression(file, it)) for name, it in call.keywords),
            ),
        )

    def _entered(self, manager: Meaning | None) -> Meaning | None:
        if not (isinstance(manager, Object) and manager.is_instance):
            return _unwrapped(manager, is_awaitable=False)
        methods = (self._member(manager, it) for it in ("__enter__", "__aenter__"))
        results = {self._returned(it) for it in methods if isinstance(it, Callee)}
        return results.pop() if len(results) == 1 else None

    def _setter(self, owner: Meaning | None, name: str) -> Callee | None:
        if not (isinstance(owner, Object) and owner.is_instance):
            return None
        if not (holder := self.classes.owner_of(name, owner)):
            return None
        setter = holder.file.summary.routine(f"{holder.qualified_name}.{name}", is_setter=True)
        is_plain = setter is not None and len(setter.definition.decorators) == 1
        return Callee(setter, owner, is_sure=is_plain) if setter else None

    def _through(self, meaning: Meaning | None, name: str) -> Meaning | None:
        return (
            replace(meaning, via=meaning.via | {name})
            if isinstance(meaning, Expression)
            else meaning
        )


def _maker(decorator: Term | None) -> Term | None:
    """Return `retry` for the decorator `retry(3)`."""
    return decorator.callee if isinstance(decorator, t.Result) else None


def _unwrapped(meaning: Meaning | None, is_awaitable: bool) -> Meaning | None:
    is_suited = isinstance(meaning, Wrapped) and meaning.is_awaitable == is_awaitable
    return meaning.inner if isinstance(meaning, Wrapped) and is_suited else None


def _redeclares(subclass: Type, constructor: Definition) -> bool:
    names = {*subclass.outline.members, *subclass.outline.attributes}
    return any(slot.name in names for slot in constructor.slots)
