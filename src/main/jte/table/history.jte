@import dev.tarn.access.Permission
@import dev.tarn.history.HistoryDao
@import dev.tarn.console.Listing
@import dev.tarn.console.Formats
@import dev.tarn.console.View
@param View view
@param Listing<HistoryDao.Commit> page
<section class="card">
  <header><h2>Commits of the last 30 days</h2></header>
  <ol class="rows top">
    @for(var commit : page.items())
      <li>
        <span class="version">Version ${commit.version()}</span>
        <div class="grow">
          <p class="sentence">${commit.summary().replaceAll("(?<=[a-z])-", " ")}</p>
          <p class="small muted">${Formats.time(commit.time())} by ${commit.member()}</p>
        </div>
        @if(page.first().isEmpty() && commit == page.items().get(0))
          <span class="tag accent">current</span>
        @elseif(view.may(Permission.TABLES_UPDATE_DATA))
          <button class="quiet tucked" popovertarget="version-${commit.version()}" aria-label="Roll back to version ${commit.version()}…">Roll back…</button>
          <form id="version-${commit.version()}" class="card pad" method="post" popover>
            <div class="stack">
              @template.part.csrf(view)
              <h2>Roll back to version ${commit.version()}?</h2>
              <p>Its data, branches, tags, schema, layout and properties return to how they were at ${Formats.time(commit.time())}. That is a new commit, so you can undo it here.</p>
              <div class="actions">
                <button class="primary" name="version" value="${commit.version()}">Roll back</button>
                <button class="quiet" type="button" popovertarget="version-${commit.version()}" popovertargetaction="hide" autofocus>Cancel</button>
              </div>
            </div>
          </form>
        @endif
      </li>
    @endfor
  </ol>
  @template.part.pager(page)
</section>
