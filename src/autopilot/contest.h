// The contest among the ways of planning one statement, for one class of its values.
//
// The *holder* plans every execution. Now and then a *challenger* gets a trial: it runs first, and is abandoned once it
// has taken the holder's usual time. It takes over after several wins in a row. Those may all have been on easy values,
// so it is then on *probation*: if it takes far longer on average than its predecessor did, that one comes back. A
// Contest is plain data, so that it can live in shared memory and in a file.
#pragma once

#include <optional>

#include "autopilot/recent_times.h"

namespace optimizer::autopilot {

enum class Candidate : std::uint8_t {
  own,       // The optimizer's plan.
  stock,     // The stock planner's.
  informed,  // The optimizer's, made with the row counts that were observed.
  earlier,   // The plan that the statement had before it became slow.
};
constexpr std::size_t candidate_count = 4;

struct Times {
  double planning_ms = 0;
  double execution_ms = 0;
};

// A point in time, in seconds since any fixed moment.
using Seconds = double;

class Contest {
 public:
  // Why the holder holds.
  enum class Ground : std::uint8_t { first_choice, faster, quicker_to_plan, after_cancel, restored };

  struct Trial {
    Candidate challenger;
    double budget_ms;  // For planning and execution together.
    // A challenger that comes up with the holder's own plan can still win, if it has planned in less than this.
    double planning_to_beat_ms;
  };

  Contest() = default;
  explicit Contest(Candidate first) : holder_(first) { admit(first); }

  Candidate holder() const { return holder_; }
  Ground ground() const { return ground_; }
  bool has_corrected() const { return ground_ != Ground::first_choice; }
  // A candidate's usual time, with its planning unless plans are reused. Nothing if no execution of it has finished.
  std::optional<double> usual_ms(Candidate candidate) const;
  // That of the holder, or of our own plan if the stock planner holds.
  std::optional<double> optimizer_ms() const {
    return usual_ms(holder_ == Candidate::stock ? Candidate::own : holder_);
  }
  double displaced_ms() const { return displaced_ms_; }  // The usual time of the first holder, when it lost.
  double saved_ms() const { return saved_ms_; }          // By the changes of holder, less what the trials have wasted.
  std::uint64_t calls() const { return calls_; }
  // Whether the statement has run often, and each time under a plan that the stock planner made for that execution.
  bool is_always_bypassed() const;
  // The holder's usual time before it became far slower, if that is what the present trials are about.
  std::optional<double> time_before_drift() const;

  // Lets a candidate challenge, or challenge afresh if its plan has changed.
  void admit(Candidate candidate);
  // The trial that the next execution should be, if any.
  std::optional<Trial> due_trial(Seconds now) const;
  // Keeps other executions from starting a trial until this one has ended, or has evidently been lost track of.
  void begin_trial(const Trial& trial, Seconds now);

  // An execution of a plan that was made for it alone, or of one that has run before.
  void record(Candidate candidate, Times times, bool is_reused);
  // One that a user or a timeout ended.
  void record_cancel(Candidate candidate, Times times);
  void record_trial(Candidate challenger, Times times, bool has_finished, Seconds now);
  // The challenger could not be planned, or has the holder's very plan.
  void record_no_contest(Candidate challenger, double wasted_ms);

  // Forgets how the challengers fared, because the tables' indexes or columns have changed.
  void reopen();

 private:
  struct Standing {
    RecentTimes planning;
    RecentTimes execution;
    bool is_admitted = false;
    std::uint8_t wins = 0;  // In a row.
    std::uint8_t losses = 0;
    std::uint64_t retry_at_call = 0;
    Seconds lost_at = 0;
  };

  // The executions of the present holder.
  struct Tenure {
    double calls = 0;
    double total_ms = 0;
    double longest_ms = 0;
  };
  struct Probation {
    Candidate predecessor;
    double allowed_ms;  // For each execution.
    double credit_ms;   // What has been allowed so far, and not used.
  };

  Standing& standing(Candidate candidate) { return standings_[static_cast<std::size_t>(candidate)]; }
  const Standing& standing(Candidate candidate) const { return standings_[static_cast<std::size_t>(candidate)]; }
  double total_ms(Times times) const { return times.execution_ms + (is_reused_ ? 0 : times.planning_ms); }
  double time_to_beat() const;
  bool holder_mostly_plans() const;
  double expected_planning_ms(Candidate challenger) const;
  bool may_challenge(Candidate challenger, Seconds now) const;
  void count_call(double ms);
  void note_drift();
  bool fails_probation(double ms);
  void restore_predecessor();
  void lose(Candidate challenger, double wasted_ms, Seconds now, bool is_near_miss);
  void hand_over(Candidate challenger, Seconds now);

  std::array<Standing, candidate_count> standings_{};
  Candidate holder_ = Candidate::own;
  Tenure tenure_;
  std::optional<Probation> probation_;
  Ground ground_ = Ground::first_choice;
  bool is_reused_ = false;      // The statement's plans are cached, so planning them costs nothing.
  bool was_cancelled_ = false;  // The holder's last execution was.
  std::uint8_t free_losses_used_ = 0;
  std::uint64_t calls_ = 0;
  double spent_ms_ = 0;
  double wasted_ms_ = 0;   // By the trials beyond the free ones.
  double settled_ms_ = 0;  // The holder's usual time, from which a drift is measured.
  double drifted_from_ = 0;
  double displaced_ms_ = 0;
  double saved_ms_ = 0;
  Seconds trial_ends_by_ = 0;
};

}  // namespace optimizer::autopilot
