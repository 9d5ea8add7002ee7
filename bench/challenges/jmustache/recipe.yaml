upstream:
  maven: com.samskivert:jmustache:1.16:jar:sources
  sha256: 5a4ab50d120510ef1b00fcb3b676de59ba454e862f7f557cd6f487ee32eb9e20
libraries:
  - maven: com.code-intelligence:jazzer:0.30.0
    sha256: 8bdeac017bcd3d9473c9772fac62111c4df830188571def1d001a1b743a62b2f
  - maven: com.code-intelligence:jazzer-api:0.30.0
    sha256: d36a725cfedcb7f3590206866cc2836f84d12afccf7c98912f5c720e4d2208d7
  - maven: junit:junit:4.13.2
    sha256: 8e495b634469d64fb8acfa3495a065cbacc8a0fff55ce1e31007be4c16dc57d3
  - maven: org.hamcrest:hamcrest-core:1.3
    sha256: 66fdef91e9739348df7a096aa384a5685f4e875584cce89386a7a47251c4d8e9
  - maven: com.h2database:h2:2.2.224
    sha256: b9d8f19358ada82a4f6eb5b174c6cfe320a375b5a9cb5a4fe456d623e6e55497
source: jmustache
part: held-out
suite: java
