#include "autopilot/contest.h"

#include <utility>

namespace optimizer::autopilot {
namespace {

// The first execution finds the caches cold, so the holder is judged by at least this many.
constexpr std::size_t fewest_times = 2;
// A trial wins if it takes less than this fraction of the holder's best recent time. Equally fast plans would win three
// in a row once in 56 tries even without that margin.
constexpr double winning_fraction = 0.9;
constexpr std::uint8_t wins_to_take_over = 3;
// A lost trial costs up to one execution. The first few are allowed whatever they cost, and later ones only within this
// fraction of the statement's time.
constexpr std::uint8_t free_losses = 3;
constexpr double wasted_fraction = 0.02;
// A loser waits this many calls, and twice as many after each further loss. It waits no longer than a day.
constexpr std::uint64_t first_wait_calls = 100;
constexpr Seconds longest_wait = 24 * 3600;
// A first loss may be noise if it is a near miss, or comes while the statement's caches are cold. It waits only this
// many.
constexpr std::uint64_t second_chance_wait_calls = 4;
constexpr std::uint64_t cold_calls = 10;
// The holder has drifted once its usual time is this many times what it was, and longer by more than clocks resolve.
constexpr double drift_factor = 2;
constexpr double least_drift_ms = 0.5;
// Until measured, the optimizer is taken to plan this many times as long as the stock planner.
constexpr double own_planning_factor = 4;
constexpr Seconds lost_trial_grace = 1;
// After this many executions that were all bypassed, the next is expected to be.
constexpr std::uint64_t calls_to_trust_bypass = 20;
// A new holder may take this many times its predecessor's mean time. It starts with the credit of that many executions,
// and of twice the predecessor's longest. One that fails counts as having lost that many trials.
constexpr double probation_factor = 2;
constexpr double probation_credit_calls = 10;
constexpr int losses_for_failed_probation = 4;

std::uint64_t backoff_calls(int losses) { return first_wait_calls << std::min(losses, 20); }

}  // namespace

std::optional<double> Contest::usual_ms(Candidate candidate) const {
  const Standing& own = standing(candidate);
  if (own.execution.count() == 0) return std::nullopt;
  return total_ms({own.planning.median(), own.execution.median()});
}

bool Contest::is_always_bypassed() const {
  return holder_ == Candidate::stock && !has_corrected() && !is_reused_ && calls_ >= calls_to_trust_bypass &&
         !usual_ms(Candidate::own);
}

std::optional<double> Contest::time_before_drift() const {
  return drifted_from_ > 0 ? std::optional(drifted_from_) : std::nullopt;
}

void Contest::admit(Candidate candidate) {
  if (candidate != holder_) standing(candidate) = {};
  standing(candidate).is_admitted = true;
}

double Contest::time_to_beat() const {
  const Standing& holder = standing(holder_);
  return winning_fraction * total_ms({holder.planning.fastest(), holder.execution.fastest()});
}

bool Contest::holder_mostly_plans() const {
  return !is_reused_ && standing(holder_).planning.median() > standing(holder_).execution.median();
}

double Contest::expected_planning_ms(Candidate challenger) const {
  if (standing(challenger).planning.count() > 0) return standing(challenger).planning.fastest();
  if (challenger == Candidate::stock) return 0;
  return standing(holder_).planning.fastest() * (holder_ == Candidate::stock ? own_planning_factor : 1);
}

bool Contest::may_challenge(Candidate challenger, Seconds now) const {
  const Standing& own = standing(challenger);
  if (challenger == holder_ || !own.is_admitted) return false;
  // Even for a cached plan, a trial has to plan within its budget.
  if (expected_planning_ms(challenger) >= time_to_beat()) return false;
  if (own.wins > 0) return true;
  if (calls_ < own.retry_at_call && now < own.lost_at + longest_wait) return false;
  return free_losses_used_ < free_losses || wasted_ms_ + *usual_ms(holder_) <= wasted_fraction * spent_ms_;
}

std::optional<Contest::Trial> Contest::due_trial(Seconds now) const {
  if (now < trial_ends_by_ || (standing(holder_).execution.count() < fewest_times && !was_cancelled_))
    return std::nullopt;
  // One that is winning goes first, and then one that has not lost yet.
  std::optional<Candidate> best;
  const auto rank = [&](Candidate candidate) {
    return std::pair(-standing(candidate).wins, standing(candidate).losses);
  };
  for (const Candidate challenger : {Candidate::earlier, Candidate::own, Candidate::stock, Candidate::informed}) {
    if (may_challenge(challenger, now) && (!best || rank(challenger) < rank(*best))) best = challenger;
  }
  if (!best) return std::nullopt;
  return Trial{*best, *usual_ms(holder_), time_to_beat() - standing(holder_).execution.fastest()};
}

void Contest::begin_trial(const Trial& trial, Seconds now) {
  trial_ends_by_ = now + trial.budget_ms / 1000 + lost_trial_grace;
}

void Contest::count_call(double ms) {
  ++calls_;
  spent_ms_ += ms;
  if (displaced_ms_ > 0) saved_ms_ += displaced_ms_ - ms;
}

void Contest::record(Candidate candidate, Times times, bool is_reused) {
  is_reused_ |= is_reused;
  standing(candidate).planning.add(times.planning_ms);
  standing(candidate).execution.add(times.execution_ms);
  count_call(total_ms(times));
  if (candidate != holder_) return;
  was_cancelled_ = false;
  tenure_ = {tenure_.calls + 1, tenure_.total_ms + total_ms(times), std::max(tenure_.longest_ms, total_ms(times))};
  fails_probation(total_ms(times)) ? restore_predecessor() : note_drift();
}

bool Contest::fails_probation(double ms) {
  return probation_ && (probation_->credit_ms += probation_->allowed_ms - ms) < 0;
}

void Contest::restore_predecessor() {
  Standing& loser = standing(holder_);
  loser.losses = static_cast<std::uint8_t>(std::min(loser.losses + losses_for_failed_probation, int{UINT8_MAX}));
  loser.retry_at_call = calls_ + backoff_calls(loser.losses);
  loser.lost_at = standing(probation_->predecessor).lost_at;
  holder_ = std::exchange(probation_, std::nullopt)->predecessor;
  ground_ = Ground::restored;
  tenure_ = {};
  displaced_ms_ = settled_ms_ = drifted_from_ = 0;
}

// Its true time is unknown. One that was cancelled before its usual time says nothing about its plan.
void Contest::record_cancel(Candidate candidate, Times times) {
  if (candidate != holder_ || total_ms(times) < usual_ms(holder_).value_or(0) * winning_fraction) return;
  if (!was_cancelled_) standing(holder_).execution = {};
  record(candidate, times, is_reused_);
  was_cancelled_ = candidate == holder_;
}

void Contest::note_drift() {
  const double usual = *usual_ms(holder_);
  if (settled_ms_ == 0 && standing(holder_).execution.count() >= fewest_times) settled_ms_ = usual;
  if (settled_ms_ == 0 || usual < drift_factor * settled_ms_ + least_drift_ms) return;
  const double before = settled_ms_;
  reopen();
  drifted_from_ = before;
  // Only the slow times count from now on, as a challenger must beat the best of them.
  standing(holder_).execution = {};
  standing(holder_).execution.add(usual - (is_reused_ ? 0 : standing(holder_).planning.median()));
  settled_ms_ = usual;
}

void Contest::reopen() {
  for (Standing& each : standings_) {
    each.wins = each.losses = 0;
    each.retry_at_call = 0;
  }
  free_losses_used_ = 0;
  probation_.reset();
  settled_ms_ = drifted_from_ = 0;
}

void Contest::record_trial(Candidate challenger, Times times, bool has_finished, Seconds now) {
  trial_ends_by_ = 0;
  if (challenger == holder_ || !usual_ms(holder_)) return;
  Standing& own = standing(challenger);
  own.planning.add(times.planning_ms);
  const double whole_ms = times.planning_ms + times.execution_ms;
  if (!has_finished) return lose(challenger, whole_ms, now, /*is_near_miss=*/false);

  own.execution.add(times.execution_ms);
  count_call(total_ms(times));
  if (total_ms(times) < time_to_beat()) {
    if (++own.wins >= wins_to_take_over || was_cancelled_) hand_over(challenger, now);
    return;
  }
  // The trial has replaced only the holder's execution, as its plan had been made already.
  const double wasted_ms = std::max(0.0, whole_ms - standing(holder_).execution.median());
  lose(challenger, wasted_ms, now, /*is_near_miss=*/total_ms(times) < *usual_ms(holder_));
}

void Contest::record_no_contest(Candidate challenger, double wasted_ms) {
  trial_ends_by_ = 0;
  standing(challenger).is_admitted = false;
  wasted_ms_ += wasted_ms;
  saved_ms_ -= wasted_ms;
}

void Contest::lose(Candidate challenger, double wasted_ms, Seconds now, bool is_near_miss) {
  Standing& own = standing(challenger);
  own.wins = 0;
  // Against a holder that mostly plans, the stock planner is likely to win once its own pages and caches are warm.
  const bool was_warm_up = challenger == Candidate::stock && own.planning.count() == 1 && holder_mostly_plans();
  if (!was_warm_up) {
    const bool may_be_noise = own.losses == 0 && (is_near_miss || calls_ < cold_calls);
    own.retry_at_call = calls_ + (may_be_noise ? second_chance_wait_calls : backoff_calls(own.losses));
    own.losses += own.losses < UINT8_MAX ? 1 : 0;
  }
  own.lost_at = now;
  saved_ms_ -= wasted_ms;
  if (free_losses_used_ < free_losses) {
    ++free_losses_used_;
  } else {
    wasted_ms_ += wasted_ms;
  }
}

void Contest::hand_over(Candidate challenger, Seconds now) {
  Standing& loser = standing(holder_);
  ground_ = was_cancelled_ ? Ground::after_cancel : holder_mostly_plans() ? Ground::quicker_to_plan : Ground::faster;
  if (displaced_ms_ == 0 || drifted_from_ > 0) displaced_ms_ = *usual_ms(holder_);
  loser.losses = std::max<std::uint8_t>(loser.losses, 1);
  loser.retry_at_call = calls_ + backoff_calls(loser.losses);
  loser.lost_at = now;
  const Tenure past = std::exchange(tenure_, {});
  probation_.reset();
  if (!was_cancelled_ && past.calls > 0) {
    const double allowed_ms = probation_factor * std::max(past.total_ms / past.calls, *usual_ms(holder_));
    probation_ = {holder_, allowed_ms, probation_credit_calls * allowed_ms + probation_factor * past.longest_ms};
  }
  holder_ = challenger;
  standing(holder_).wins = 0;
  was_cancelled_ = false;
  settled_ms_ = *usual_ms(holder_);
  drifted_from_ = 0;
}

}  // namespace optimizer::autopilot
