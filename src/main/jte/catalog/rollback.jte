@import dev.tarn.console.Formats
@import dev.tarn.console.View
@import dev.tarn.console.catalog.TimelinePages
@param View view
@param TimelinePages.Preview page
!{var report = page.report();}
@if(report == null)
  <form class="card pad stack narrow" method="get">
    <h2>Roll back to a time</h2>
    <label><span>Time in UTC</span><input type="datetime-local" name="time" step="1" required></label>
    <div class="actions"><button class="primary">Preview</button></div>
  </form>
@else
  @if(report.undoTime() != null)
    <p class="note good" role="status">Rolled back to ${Formats.time(report.time())}. <a href="?time=${report.undoTime().toString()}">Undo…</a></p>
  @elseif(report.steps().isEmpty())
    <div class="card blank"><h2>Nothing to roll back</h2><p>No step leads back to ${Formats.time(report.time())}.</p></div>
  @else
    <form class="card pad stack" method="post">
      @template.part.csrf(view)
      <input type="hidden" name="time" value="${report.time().toString()}">
      <input type="hidden" name="planTime" value="${report.planTime().toString()}">
      <h2>Roll back to ${Formats.time(report.time())}?</h2>
      <p>These steps are applied in one transaction, which you can undo here. Tags, other branches and what was made since are kept.</p>
      <div class="actions">
        @if(report.blocked().isEmpty())
          <button class="primary">Roll back</button>
        @else
          <button class="primary" name="excludeBlocked" value="true">Roll back the rest</button>
        @endif
        <a class="button quiet" href="${view.place().href()}/timeline">Cancel</a>
      </div>
    </form>
  @endif
  @template.catalog.skipped("Cannot go back", report.blocked())
  @if(!report.steps().isEmpty())
    <section class="card">
      <header><h2>Steps</h2><span class="muted">${Formats.count(report.steps().size())}@if(report.steps().size() > TimelinePages.PLAN_LINES), of which the first ${TimelinePages.PLAN_LINES} are shown@endif</span></header>
      <ol class="rows">
        @for(var step : report.steps().stream().limit(TimelinePages.PLAN_LINES).toList())
          <li>
            <div class="grow"><p><strong>${TimelinePages.name(step.namespace(), step.name())}</strong></p><p class="small muted">${step.summary()}</p></div>
            <span class="tag">${step.type().replace('.', ' ')}</span>
          </li>
        @endfor
      </ol>
    </section>
  @endif
  @template.catalog.skipped("Kept as they are", report.kept())
@endif
