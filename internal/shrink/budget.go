package shrink

// Budget limits the runs that are spent on one finding. It counts work and not time, so that it ends at the
// same run on any machine. The zero Budget sets no limit.
type Budget struct {
	// Attempts is the most runs, and Steps the most that they may take together.
	Attempts, Steps int
	// Least is how many runs there may be however long they are.
	Least int
}

// Spending is what has been used of a Budget.
type Spending struct{ Attempts, Steps int }

// Add counts a run.
func (s *Spending) Add(steps int) {
	s.Attempts++
	s.Steps += steps
}

// Affords reports whether another run of about this many steps fits.
func (b Budget) Affords(spent Spending, steps int) bool {
	return b == Budget{} || spent.Attempts < b.Attempts && (spent.Attempts < b.Least || spent.Steps+steps <= b.Steps)
}

// finalAttempts are for bisecting the lengths of a few waits and faults.
const finalAttempts = 40

// final returns the budget that adds a little to what has been spent, for the last touches.
func (b Budget) final(spent Spending) Budget {
	const share = 4
	if b == (Budget{}) {
		return b
	}
	return Budget{Attempts: spent.Attempts + finalAttempts, Steps: spent.Steps + b.Steps/share, Least: spent.Attempts + b.Least/share}
}
