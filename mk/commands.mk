commands :=
