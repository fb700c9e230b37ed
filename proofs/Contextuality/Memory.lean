import Contextuality.ThreeStates
/-! The memory bound: a model that confuses three preparations gives them the same answers. -/
namespace Contextuality
variable {K : Type} [Scalars K] {n : Nat} {Q : Quantum K n}

namespace Model
variable (M : Model K n)
omit [Scalars K]

theorem run_inputs (inputs position latent) : (M.run inputs position latent).1.map (·.1) = inputs := by
  induction inputs generalizing position latent <;> simp [run, *]

theorem run_append (first second position latent) :
    (M.run (first ++ second) position latent).1 = (M.run first position latent).1 ++
      (M.run second (position + first.length) (M.run first position latent).2).1 := by
  induction first generalizing position latent <;> simp [run, Nat.add_assoc, Nat.add_comm 1, *]

end Model

/-- Nullifiers of one graph commute, so once measured each stays sharp. -/
theorem sharp_after {A : Graph K n} {first rest : List (Measurement K n × K)} {ψ : Q.State}
    (nullifiers : ∀ step ∈ first, ∃ u, step.1 = .homodyne (A.nullifier u))
    (allowed : Q.Allows ψ (first ++ rest)) :
    ∃ φ, Q.Allows φ rest ∧ (∀ u x, Q.Eigen ψ (A.nullifier u) x → Q.Eigen φ (A.nullifier u) x) ∧
      ∀ step ∈ first, Q.Sharp φ step.1 step.2 := by
  induction first generalizing ψ with
  | nil => exact ⟨ψ, allowed, fun _ _ => id, by simp⟩
  | cons head tail ih =>
    obtain ⟨m, y⟩ := head
    obtain ⟨w, rfl⟩ : ∃ w, m = .homodyne (A.nullifier w) := nullifiers (m, y) (by simp)
    obtain ⟨χ, step, later⟩ := allowed
    obtain ⟨φ, allowed, keeps, sharp⟩ := ih (fun s h => nullifiers s (by simp [h])) later
    refine ⟨φ, allowed, fun u x eigen => keeps u x (step.keeps_homodyne (by simp; grind) eigen), ?_⟩
    refine List.forall_mem_cons.mpr ⟨fun c _ => ?_, sharp⟩
    have := step.1 c trivial
    simp only [Measurement.token, ← A.nullifier_mul] at this ⊢
    exact keeps _ _ this

/-- The outcomes of a preparation fix the value of each nullifier on its modes. -/
theorem value_of_prepared {A : Graph K n} {k e} {steps : List (Measurement K n × K)}
    (prepared : steps.map (·.1) = A.prepare k) (within : Within k e) :
    ∃ x, ∀ φ, (∀ step ∈ steps, Q.Sharp φ step.1 step.2) →
      Q.Sharp φ (.homodyne (A.nullifier e)) x := by
  induction within with
  | unit i small =>
    have : .homodyne (A.nullifier (unit i)) ∈ steps.map (·.1) := prepared ▸
      List.mem_map.mpr ⟨i, List.mem_take_iff_getElem.mpr ⟨i, by simp; omega, by simp⟩, rfl⟩
    obtain ⟨step, among, same⟩ := List.mem_map.mp this
    exact ⟨step.2, fun φ sharp => same ▸ sharp step among⟩
  | combine s _ _ ihu ihw =>
    obtain ⟨x, hx⟩ := ihu
    obtain ⟨y, hy⟩ := ihw
    refine ⟨x + s * y, fun φ sharp c _ => ((hx φ sharp c trivial).add (hy φ sharp (c * s) trivial)).as ?_ ?_⟩
    all_goals clear hx hy sharp; simp only [Measurement.token]
    · entrywise
    · simp; grind

/-- Whatever follows an allowed preparation is allowed by a state with a known sharp nullifier. -/
theorem after_preparation (M : Model K n) (A : Graph K n) {k e} (within : Within k e) :
    ∃ x, ∀ rest ψ, Q.Allows ψ (M.run (A.prepare k ++ rest)).1 →
      ∃ φ, Q.Sharp φ (.homodyne (A.nullifier e)) x ∧
        Q.Allows φ (M.run rest (min k n) (M.run (A.prepare k)).2).1 := by
  have inputs := M.run_inputs (A.prepare k) 0 M.start
  obtain ⟨x, value⟩ := value_of_prepared (Q := Q) inputs within
  refine ⟨x, fun rest ψ allowed => ?_⟩
  rw [M.run_append, show 0 + (A.prepare k).length = min k n by simp [Graph.prepare]] at allowed
  obtain ⟨φ, allowed, -, sharp⟩ := sharp_after (A := A) (fun step among => by
    obtain ⟨i, -, same⟩ := List.mem_map.mp (inputs ▸ List.mem_map_of_mem among : step.1 ∈ A.prepare k)
    exact ⟨_, same.symm⟩) allowed
  exact ⟨φ, value φ sharp, allowed⟩

theorem memory_bound : MemoryBound := by
  intro K _ n Q M k roots ⟨A₀, A₁, A₂, d₂, d₀, d₁, same₁, same₂⟩
  obtain ⟨e, within, differ⟩ := exists_direction d₂ d₀ d₁
  obtain ⟨x₀, after₀⟩ := after_preparation (Q := Q) M A₀ within
  obtain ⟨x₁, after₁⟩ := after_preparation (Q := Q) M A₁ within
  obtain ⟨x₂, after₂⟩ := after_preparation (Q := Q) M A₂ within
  rw [same₁] at after₁
  rw [same₂] at after₂
  -- The homodyne token does not depend on the scale, so the scale can depend on its answer.
  let h := closing A₀ A₁ A₂ e
  let m := (M.step (min k n) (M.run (A₀.prepare k)).2 (.homodyne h)).1
  obtain ⟨t, whole, gap⟩ := exists_scale roots (area_ne_zero differ) (slope A₀ A₁ A₂ e x₀ x₁ x₂ m)
  let v := (t * (A₁.form e e - A₂.form e e)) • A₀.nullifier e
  let w := (t * (A₂.form e e - A₀.form e e)) • A₁.nullifier e
  refine Classical.byContradiction fun correct => gap ?_
  simp only [not_exists, Classical.not_forall, Classical.not_not] at correct
  obtain ⟨φ₀, s₀, a₀⟩ := (correct A₀ h v w).elim (after₀ _)
  obtain ⟨φ₁, s₁, a₁⟩ := (correct A₁ h v w).elim (after₁ _)
  obtain ⟨φ₂, s₂, a₂⟩ := (correct A₂ h v w).elim (after₂ _)
  exact gap_along s₀ s₁ s₂ whole
    (List.forall_mem_cons.mpr ⟨a₀, List.forall_mem_cons.mpr ⟨a₁, List.forall_mem_singleton.mpr a₂⟩⟩)

end Contextuality
