package abi

// WorkerVariable is wire.PipesVariable, for the runtime.
const WorkerVariable = "RACEREPRO_WORKER_PIPES"
