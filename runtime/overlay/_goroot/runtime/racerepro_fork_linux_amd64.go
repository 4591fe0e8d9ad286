package runtime

const rrClone, rrWait4, rrKillCall, rrGetppid = 56, 61, 62, 110
