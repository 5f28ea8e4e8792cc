package dev.tarn.faults.cluster;

import dev.tarn.faults.check.Action;
import dev.tarn.faults.check.Outcome;

/**
 * The write requests of one call of a client. A failed call is judged by the answers on the wire,
 * because the two versions turn the same answer into different exceptions.
 */
public final class Call {
  private final Action action;
  private Outcome last = Outcome.REFUSED;
  private boolean inDoubt;
  private int resends;

  Call(Action action) {
    this.action = action;
  }

  Action action() {
    return action;
  }

  /** A write is on its way; its outcome is unknown unless an answer reaches the client. */
  synchronized void sent() {
    inDoubt |= last == Outcome.UNKNOWN;
    resends += inDoubt ? 1 : 0;
    last = Outcome.UNKNOWN;
  }

  synchronized void answered(int status, boolean hasRetryAfter, boolean hasIdempotencyKey) {
    if (status < 300) {
      last = Outcome.ACKNOWLEDGED;
    } else if (status == 429 || (status == 503 && hasRetryAfter)) {
      // This request was not applied, which says nothing of an earlier one.
      last = inDoubt ? Outcome.UNKNOWN : Outcome.REFUSED;
    } else if (status < 500) {
      boolean recognisable = hasIdempotencyKey || action.addsSnapshot();
      last = inDoubt && !recognisable ? Outcome.BLIND_RESEND : Outcome.REFUSED;
    }
  }

  /** The requests that followed one whose outcome is unknown. */
  public synchronized int resends() {
    return resends;
  }

  /** The outcome if the client threw. A call that sent nothing counts as refused. */
  public synchronized Outcome outcomeOnTheWire() {
    return last;
  }
}
