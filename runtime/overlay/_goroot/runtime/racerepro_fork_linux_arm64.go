package runtime

const rrClone, rrWait4, rrKillCall, rrGetppid = 220, 260, 129, 173
