upstream:
  maven: com.eclipsesource.minimal-json:minimal-json:0.9.5:jar:sources
  sha256: 1c61bbfa809570805843aef0a91280698172ab6bd91126e76a68cf099aebdd70
libraries:
  - maven: com.code-intelligence:jazzer:0.30.0
    sha256: 8bdeac017bcd3d9473c9772fac62111c4df830188571def1d001a1b743a62b2f
  - maven: com.code-intelligence:jazzer-api:0.30.0
    sha256: d36a725cfedcb7f3590206866cc2836f84d12afccf7c98912f5c720e4d2208d7
  - maven: junit:junit:4.13.2
    sha256: 8e495b634469d64fb8acfa3495a065cbacc8a0fff55ce1e31007be4c16dc57d3
  - maven: org.hamcrest:hamcrest-core:1.3
    sha256: 66fdef91e9739348df7a096aa384a5685f4e875584cce89386a7a47251c4d8e9
source: minimal-json
part: held-out
suite: java
