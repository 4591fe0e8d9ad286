package wire

// UndecidedPrefix marks a value in Facts.Observed as the reason why a checker had no answer. It takes
// that way, and no operation of its own, since abi.API must be the same in the user's version of
// package checkers and in the racerepro command's.
const UndecidedPrefix = "\x00undecided: "
