// Each runs as it is on any index.

export const EXAMPLES = {
  "Newest games": {
    query: `{
  games(first: 5) {
    totalCount
    nodes {
      id
      status
      black
      white
      score { black white }
    }
  }
}`,
  },
  "A player": {
    query: `query ($name: String!) {
  player(name: $name) {
    rating
    rank
    ratingHistory(first: 5) {
      nodes { gameId opponent change }
    }
  }
}`,
    variables: { name: "alice" },
  },
  "Best players and openings": {
    query: `{
  leaderboard(first: 3) {
    nodes { rank name rating }
  }
  stats {
    openings(first: 3) {
      opening
      games
      blackWinRate
    }
  }
}`,
  },
  "Live: the latest move": {
    query: `subscription {
  lobby(orderBy: RECENTLY_ACTIVE, first: 1) {
    nodes {
      id
      lastMove { color square }
      deadline
    }
  }
}`,
  },
  "Live: timeouts to claim": {
    query: `subscription {
  timeouts {
    kind
    cursor
    gameId
    claimant
    claim { permlink jsonMetadata }
  }
}`,
  },
  "Live: the index": {
    query: `subscription {
  sync { block chainTime caughtUp }
}`,
  },
};
