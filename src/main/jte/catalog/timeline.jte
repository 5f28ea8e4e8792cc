@import dev.tarn.console.Formats
@import dev.tarn.console.Listing
@import dev.tarn.console.View
@import dev.tarn.console.catalog.TimelinePages
@param View view
@param Listing<TimelinePages.Moment> page
@if(page.isEmpty())
  <div class="card blank"><h2>No changes yet</h2><p>Every commit, rename and drop shows here for 30 days.</p></div>
@else
  <section class="card">
    <header><h2>Changes, newest first</h2><a href="${view.place().href()}/rollback">Roll back to a time…</a></header>
    <ol class="rows timeline">
      @for(var moment : page.items())
        <li>
          <div class="grow">
            @for(var line : moment.lines().stream().limit(TimelinePages.LINES).toList())
              <p><strong>${line.name()}</strong> <span class="muted">${line.words()}</span></p>
            @endfor
            @if(moment.lines().size() > TimelinePages.LINES)<p class="muted">and more, in the same transaction</p>@endif
            <p class="small muted">${Formats.time(moment.time())} by <span class="author">${moment.members()}</span></p>
          </div>
          @if(page.first().isEmpty() && moment == page.items().get(0))
            <span class="tag accent">current</span>
          @else
            <a class="button quiet tucked" href="${view.place().href()}/rollback?time=${moment.time().toString()}">Roll back to here…</a>
          @endif
        </li>
      @endfor
    </ol>
    @template.part.pager(page)
  </section>
@endif
